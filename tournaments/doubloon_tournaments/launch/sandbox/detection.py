"""Quickly detects which protections this machine supports, and says how to get the others."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from doubloon_common.errors import BadInput, unknown_choice
from doubloon_tournaments.launch.sandbox import identity, seccomp
from doubloon_tournaments.launch.sandbox.protections import ESSENTIAL_PROTECTIONS, PROTECTIONS, Sandbox

MODES = ("auto", "required", "off")
_ADVICE = {
    "syscalls": "The filter is written for x86-64 and 64-bit Arm only.",
    "one-core": "It needs the system call filter.",
    "scratch-limit": "Install bubblewrap 0.7 or later.",
    "process-limit": "It needs Linux 5.14 or later, and for root a container that has every user id.",
}
_FIND_LIBRARIES = (
    "from importlib.util import find_spec as f; assert f('doubloon').origin and f('grpc').origin"
)
_PROBE_TIMEOUT = 30.0
_PROBE_MEMORY = 256 << 20


def choose_sandbox(mode: str) -> Sandbox:
    """Returns the sandbox for a `sandbox` setting, with a warning if it lacks any protection.

    "auto" uses whatever protections this machine has. "required" does the same, but raises BadInput if there
    is no sandbox at all. "off" uses none.
    """
    if mode not in MODES:
        raise unknown_choice("sandbox setting", mode, MODES)
    if mode == "off":
        return Sandbox()
    sandbox, advice = probe()
    if sandbox.bubblewrap is None:
        if mode == "required":
            hint = 'To run only bots that you trust, leave out --sandbox, or in a file set sandbox = "off".'
            raise BadInput(f"The sandbox is required, but this machine has none. {advice['files']} {hint}")
        risk = "There is no sandbox, so a bot can read and change all that you can."
        return replace(sandbox, warning=f"{risk} {advice['files']}")
    if advice:
        instead = " Memory is watched by polling instead." if "memory-limit" in advice else ""
        warning = f"The sandbox lacks {', '.join(advice)}.{instead}"
        return replace(sandbox, warning=f"{warning} `doubloon doctor` says how to get the rest.")
    return sandbox


def probe() -> tuple[Sandbox, dict[str, str]]:
    """Returns the best sandbox that starts on this machine, and advice for each protection that it lacks."""
    if sys.platform != "linux":
        return _no_sandbox("The sandbox needs Linux: use a Linux machine, a virtual one, or WSL 2.")
    bubblewrap = shutil.which("bwrap")
    if bubblewrap is None:
        return _no_sandbox("Install the package bubblewrap, as with `sudo apt install bubblewrap`.")
    from doubloon_tournaments.launch.sandbox.cgroups import find_parent_cgroups

    memory_cgroup, freezer_cgroup = find_parent_cgroups()
    available = {
        **dict.fromkeys((*ESSENTIAL_PROTECTIONS, "scratch-limit"), True),
        **dict.fromkeys(("syscalls", "one-core"), seccomp.is_supported()),
        "process-limit": identity.can_limit_processes(),
        "memory-limit": memory_cgroup is not None,
        "freezer": freezer_cgroup is not None or seccomp.is_supported(),
    }

    def best_sandbox() -> Sandbox:
        protections = tuple(name for name in PROTECTIONS if available[name])
        return Sandbox(protections, None, bubblewrap, memory_cgroup, freezer_cgroup)

    failure = _try_to_start(best_sandbox())
    if failure is not None and "--size" in failure:
        available["scratch-limit"] = False
        failure = _try_to_start(best_sandbox())
    if failure is not None:
        advice = _advice_for_failure(failure, bubblewrap)
        return _no_sandbox(f"bubblewrap cannot start a bot ({failure}). {advice}")
    missing = (name for name in PROTECTIONS if not available[name])
    return best_sandbox(), {name: _ADVICE.get(name) or _cgroup_advice(name) for name in missing}


def _cgroup_advice(protection: str) -> str:
    """Returns how to get `memory-limit` or `freezer`. It does not advise what has been done already."""
    from doubloon_tournaments.launch.sandbox.cgroups import is_in_delegated_unit

    instead = "Memory is watched by polling instead. " if protection == "memory-limit" else ""
    if is_in_delegated_unit():
        return (
            f"{instead}This unit has Delegate=yes, but cannot use the cgroups that are needed. Run it as a "
            "system service with Delegate=yes and no other OOMPolicy than `continue`, on cgroups version 2."
        )
    manager = "" if sys.platform == "linux" and os.geteuid() == 0 else " --user"
    return (
        f"{instead}It needs a cgroup of your own. Put `systemd-run{manager} --scope -p Delegate=yes` first "
        "in the command, before any `uv run`, `make` or script, or give its service Delegate=yes."
    )


def _no_sandbox(advice: str) -> tuple[Sandbox, dict[str, str]]:
    return Sandbox(), dict.fromkeys(PROTECTIONS, advice)


def _try_to_start(sandbox: Sandbox) -> str | None:
    """Runs Python in the sandbox. Returns a description of the failure, or None if it worked."""
    # This import is here because the module loads only on Linux.
    from doubloon_tournaments.launch.sandbox.process import SandboxedCommand, SandboxedProcess

    output, fallback = bytearray(), "it did not finish"
    with tempfile.TemporaryDirectory(prefix="doubloon-") as folder:
        Path(folder).chmod(0o755)
        command = SandboxedCommand(sandbox, ("python", "-c", _FIND_LIBRARIES), Path(folder), _PROBE_MEMORY)
        try:
            process = SandboxedProcess(command, {}, output.extend, None)
            try:
                process_exit = process.exit_status(_PROBE_TIMEOUT)
            finally:
                process.stop()
            if process_exit is not None and process_exit.exit_code == 0:
                return None
        except OSError as error:
            fallback = str(error)
    return output.decode(errors="replace").strip().rpartition("\n")[2][:200] or fallback


def _advice_for_failure(failure: str, bubblewrap: str) -> str:
    """Returns advice based on the last line that bubblewrap or the sandboxed command printed."""
    restricted = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
    if "prlimit" in failure or "setpriv" in failure:
        return "It needs prlimit and setpriv from util-linux, and a Python that every user may read."
    if not failure.startswith("bwrap:"):
        return "Python and Doubloon's packages must be readable by every user: see `chmod -R a+rX`."
    if restricted.exists() and restricted.read_text().strip() == "1":
        return (
            "AppArmor restricts user namespaces here. As root, put `abi <abi/4.0>, profile bwrap "
            f"{bubblewrap} flags=(unconfined) {{ userns, }}` in /etc/apparmor.d/bwrap, "
            "and run `apparmor_parser -r /etc/apparmor.d/bwrap`."
        )
    return (
        "It must be allowed to make namespaces: check the sysctls user.max_user_namespaces and "
        "kernel.unprivileged_userns_clone. A container needs to be privileged."
    )
