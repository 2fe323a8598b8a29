"""Finds out quickly which protections this machine has, and says how to get the rest."""

from __future__ import annotations

import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from doubloon_common.errors import BadInput, unknown_choice
from doubloon_tournaments.launch.sandbox import identity, seccomp
from doubloon_tournaments.launch.sandbox.protections import ESSENTIAL_PROTECTIONS, PROTECTIONS, Sandbox

MODES = ("auto", "required", "off")
_DELEGATE = (
    "It needs a cgroup of your own. Put `systemd-run --user --scope -p Delegate=yes` before the command, "
    "or give its service Delegate=yes."
)
_CURES = {
    "syscalls": "The filter is written for x86-64 and 64-bit Arm only.",
    "one-core": "It needs the filter of system calls.",
    "scratch-limit": "Install bubblewrap 0.7 or later.",
    "process-limit": "It needs Linux 5.14 or later, and for root a container that has every user id.",
    "memory-limit": f"Memory is watched by polling instead. {_DELEGATE}",
    "freezer": _DELEGATE,
}
_FIND_LIBRARIES = (
    "from importlib.util import find_spec as f; assert f('doubloon').origin and f('grpc').origin"
)
_TRIAL_SECONDS = 30.0
_TRIAL_MEMORY = 256 << 20


def choose_sandbox(mode: str) -> Sandbox:
    """`auto` takes what there is, `required` insists on the walls, and `off` takes nothing."""
    if mode not in MODES:
        raise unknown_choice("sandbox setting", mode, MODES)
    if mode == "off":
        return Sandbox()
    sandbox, cures = probe()
    if sandbox.bubblewrap is None:
        if mode == "required":
            raise BadInput(
                f"The sandbox is required, but this machine has none. {cures['files']} "
                'To run only bots that you trust, leave out --sandbox, or in a file set sandbox = "off".'
            )
        risk = "There is no sandbox, so a bot can read and change all that you can."
        return replace(sandbox, warning=f"{risk} {cures['files']}")
    if cures:
        instead = " Memory is watched by polling instead." if "memory-limit" in cures else ""
        lacking = (
            f"The sandbox lacks {', '.join(cures)}.{instead} `doubloon doctor` says how to get the rest."
        )
        return replace(sandbox, warning=lacking)
    return sandbox


def probe() -> tuple[Sandbox, dict[str, str]]:
    """The best sandbox that starts here, and the cure for each protection that it lacks."""
    if sys.platform != "linux":
        return _no_walls("The sandbox needs Linux: use a Linux machine, a virtual one, or WSL 2.")
    bubblewrap = shutil.which("bwrap")
    if bubblewrap is None:
        return _no_walls("Install the package bubblewrap, as with `sudo apt install bubblewrap`.")
    from doubloon_tournaments.launch.sandbox.cgroups import find_homes

    memory_home, freezer_home = find_homes()
    possible = {
        **dict.fromkeys((*ESSENTIAL_PROTECTIONS, "scratch-limit"), True),
        **dict.fromkeys(("syscalls", "one-core"), seccomp.is_supported()),
        "process-limit": identity.counts_processes_apart(),
        "memory-limit": memory_home is not None,
        "freezer": freezer_home is not None or seccomp.is_supported(),
    }

    def best() -> Sandbox:
        protections = tuple(name for name in PROTECTIONS if possible[name])
        return Sandbox(protections, None, bubblewrap, memory_home, freezer_home)

    complaint = _try_to_start(best())
    if complaint is not None and "--size" in complaint:
        possible["scratch-limit"] = False
        complaint = _try_to_start(best())
    if complaint is not None:
        return _no_walls(f"bubblewrap cannot start a bot ({complaint}). {_cure_for(complaint, bubblewrap)}")
    return best(), {name: _CURES[name] for name in PROTECTIONS if not possible[name]}


def _no_walls(cure: str) -> tuple[Sandbox, dict[str, str]]:
    return Sandbox(), dict.fromkeys(PROTECTIONS, cure)


def _try_to_start(sandbox: Sandbox) -> str | None:
    """What went wrong, if anything did."""
    # Imported here because it loads only on Linux.
    from doubloon_tournaments.launch.sandbox.process import SandboxedCommand, SandboxedProcess

    said, trouble = bytearray(), "it did not finish"
    with tempfile.TemporaryDirectory(prefix="doubloon-") as folder:
        Path(folder).chmod(0o755)
        trial = SandboxedCommand(sandbox, ("python", "-c", _FIND_LIBRARIES), Path(folder), _TRIAL_MEMORY)
        try:
            process = SandboxedProcess(trial, {}, said.extend, None)
            try:
                death = process.exit_status(_TRIAL_SECONDS)
            finally:
                process.stop()
            if death is not None and death.exit_code == 0:
                return None
        except OSError as error:
            trouble = str(error)
    return said.decode(errors="replace").strip().rpartition("\n")[2][:200] or trouble


def _cure_for(complaint: str, bubblewrap: str) -> str:
    restricted = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
    if "prlimit" in complaint or "setpriv" in complaint:
        return "It needs prlimit and setpriv from util-linux, and a Python that every user may read."
    if not complaint.startswith("bwrap:"):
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
