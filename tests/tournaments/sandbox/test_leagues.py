"""Tests of the sandbox as an organizer uses it, through the `doubloon` command."""

import json
import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest

from doubloon_rules.registry import Setup
from doubloon_server.progress import RunObserver
from doubloon_tournaments import run_league
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.launch.entries import read_entries
from doubloon_tournaments.launch.sandbox import detection
from doubloon_tournaments.league.amend import add_late
from doubloon_tournaments.match.plan import Match
from doubloon_tournaments.match.run import play_match
from doubloon_tournaments.runner.pool import LocalPool
from doubloon_tournaments.runner.run import RunOptions
from doubloon_tournaments.schedule import match_schedule
from tests.tournaments.launch.bots import PLAIN_BOT, python_bot, write_folder
from tests.tournaments.launch.waiting import alive, eventually
from tests.tournaments.sandbox.organizers import (
    CHECKOUT,
    USERS,
    as_user,
    command_of,
    doubloon,
    environment_for,
    faults_by_bot,
    write_league,
)

NODE_PROBING_BOT = """
const { shared_dir, port } = JSON.parse(process.env.DOUBLOON_PARAMS);
if (require("fs").existsSync(`${shared_dir}/home/diary`)) console.log("worked: read");
const play = () => require("child_process").spawnSync(process.argv[2], ["player.py"], { stdio: "inherit" });
const client = require("net").connect(port, "127.0.0.1");
client.on("connect", () => { console.log("worked: connect"); client.destroy(); play(); });
client.on("error", play);
"""


@pytest.fixture
def targets(shared_dir, user):
    write_folder(shared_dir / "home", {"diary": "private"})
    with ExitStack() as stack:
        port = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        for address in (str(shared_dir / "listener"), f"\0{shared_dir}"):
            stack.enter_context(socket.create_server(address, family=socket.AF_UNIX))
        (shared_dir / "listener").chmod(0o666)
        idle_command = as_user(user, "sh", "-c", "echo $$; read -r _", shared_dir)
        bystander = stack.enter_context(
            subprocess.Popen(idle_command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )
        pid = int(bystander.stdout.readline())
        yield {
            "shared_dir": str(shared_dir),
            "port": port,
            "pid": pid,
            "checkout": str(CHECKOUT),
            "package": pytest.__file__,
        }


@pytest.mark.parametrize("mode", ["required", "off"])
@pytest.mark.parametrize("user", USERS)
@pytest.mark.slow
def test_what_a_bot_can_do_without_the_sandbox_it_cannot_do_inside(sandbox, shared_dir, targets, user, mode):
    write_folder(shared_dir / "probing", {"bot.py": Path(__file__).with_name("probing_bot.py").read_text()})
    write_folder(shared_dir / "honest", {"bot.py": PLAIN_BOT})
    manifest = f"run = {json.dumps(['node', 'bot.js', sys.executable if mode == 'off' else 'python'])}"
    write_folder(
        shared_dir / "node", {"bot.toml": manifest, "bot.js": NODE_PROBING_BOT, "player.py": PLAIN_BOT}
    )
    league = write_league(shared_dir, mode, ["probing", "node", "honest"], targets)
    standings = doubloon(user, shared_dir, *league, ORGANIZER_NOTE="private")
    assert faults_by_bot(standings) == {"probing": {}, "node": {}, "honest": {}}

    log, node_log = (doubloon(user, shared_dir, "logs", "results", name) for name in ("probing", "node"))
    tried = set(json.loads(re.search(r"tried: (.*)", log)[1]))
    # Whether namespaces can be made outside depends on the machine.
    worked = set(re.findall(r"worked: (.*)", log)) | ({"make a user namespace"} if mode == "off" else set())
    assert worked == (tried if mode == "off" else set())
    assert set(re.findall(r"worked: (.*)", node_log)) == ({"read", "connect"} if mode == "off" else set())


@pytest.mark.parametrize("user", USERS)
@pytest.mark.slow
def test_a_bot_whose_child_goes_over_the_memory_limit_faults_alone(sandbox, shared_dir, user):
    data = "import time; data = b'x' * (300 << 20); time.sleep(50)"
    greedy = python_bot("import subprocess", f"subprocess.run(['python', '-c', {data!r}])")
    write_folder(shared_dir / "greedy", {"bot.py": greedy})
    write_folder(shared_dir / "honest", {"bot.py": PLAIN_BOT})
    standings = doubloon(user, shared_dir, *write_league(shared_dir, "required", ["greedy", "honest"]))
    assert faults_by_bot(standings) == {"greedy": {"memory": 2}, "honest": {}}
    log = doubloon(user, shared_dir, "logs", "results", "greedy")
    assert "memory limit of 200 MB" in log
    assert "games_at_once=1" in log


def running(root, word):
    with suppress(psutil.Error):
        return [process for process in root.children(recursive=True) if word in process.cmdline()]
    return []


@pytest.mark.parametrize(
    ("user", "victims"),
    [(USERS[0], ["runner"]), (USERS[0], ["runner", "worker"]), (USERS[-1], ["worker", "runner"])],
)
def test_nothing_outlives_a_killed_league_while_one_bot_spins_and_one_is_frozen(
    sandbox, shared_dir, user, victims
):
    detach = "import subprocess; subprocess.Popen(['sleep', '601'], start_new_session=True)"
    for name in ("first", "second"):
        write_folder(shared_dir / name, {"bot.py": python_bot(on_bid=f"{detach}\nwhile True: pass")})
    command = command_of(user, *write_league(shared_dir, "required", ["first", "second"]))
    with subprocess.Popen(
        command, cwd=shared_dir, env=environment_for(shared_dir), stderr=subprocess.DEVNULL
    ) as league:
        root = psutil.Process(league.pid)
        try:
            eventually(lambda: running(root, "601"))
            [worker] = running(root, "doubloon_tournaments.runner.worker")
            everyone, by_role = root.children(recursive=True), {"worker": worker, "runner": worker.parent()}
            parents = [
                parent
                for parent in (sandbox.memory_cgroup, sandbox.freezer_cgroup)
                if parent and user == USERS[0]
            ]
            groups = [group for parent in parents for group in parent.glob(f"doubloon-{worker.pid}-*")]
            assert len(groups) == 2 * len(parents)
            # They are suspended first, so that neither can clean up after the other.
            for signal in (psutil.Process.suspend, psutil.Process.kill):
                for victim in victims:
                    signal(by_role[victim])
            eventually(lambda: not alive(everyone))
        finally:
            league.kill()
    assert [group for group in groups if group.exists()] == []
    assert [entry.name for entry in shared_dir.glob("doubloon-*")] == []


@pytest.mark.parametrize("user", USERS)
def test_doctor_confirms_every_protection_that_this_user_can_have(sandbox, shared_dir, user):
    report = json.loads(doubloon(user, shared_dir, "doctor", "--json"))
    missing = {found["protection"]: found["cure"] for found in report["protections"] if not found["holds"]}
    assert report["sandbox"]
    assert set(missing) <= {"memory-limit"}
    assert all("Delegate=yes" in advice for advice in missing.values())


@pytest.mark.slow
def test_without_bubblewrap_auto_warns_required_refuses_and_doctor_says_what_to_install(shared_dir):
    write_folder(shared_dir, {"first/bot.py": PLAIN_BOT, "second/bot.py": PLAIN_BOT})
    no_tools = environment_for(shared_dir, PATH=str(shared_dir))

    def league(mode):
        command = command_of(USERS[0], *write_league(shared_dir, mode, ["first", "second"]))
        return subprocess.run(command, cwd=shared_dir, env=no_tools, capture_output=True, text=True)

    refused = league("required")
    assert refused.returncode == 2
    assert "apt install bubblewrap" in refused.stderr
    assert "leave out --sandbox" in refused.stderr
    warned = league("auto")
    assert warned.returncode == 0
    assert warned.stderr.count("apt install bubblewrap") == 1
    assert "apt install bubblewrap" in doubloon(USERS[0], shared_dir, "doctor", PATH=os.devnull)


@pytest.mark.slow
def test_the_machine_is_probed_once_for_a_league_a_late_entry_and_a_match(sandbox, shared_dir, monkeypatch):
    write_folder(shared_dir, {"first/bot.py": PLAIN_BOT, "second/bot.py": f"{PLAIN_BOT}\n"})
    write_league(shared_dir, "required", ["first", "second"])
    monkeypatch.setattr(detection, "probe", probe := Mock(wraps=detection.probe))
    results = run_league(shared_dir / "league.toml", out=shared_dir / "results", jobs=1).folder
    assert probe.call_count == 1
    with LocalPool(1, RunObserver()) as pool:
        add_late(results, "random", (), None, "Late", pool, RunObserver())
        assert probe.call_count == 2
        entries = read_entries(["random", "random"], "skull")
        match = Match(Setup.read("skull", 2, {}), Limits(), entries, match_schedule(2, 1), sandboxed=True)
        play_match(match, shared_dir / "match", pool, RunObserver(), RunOptions())
    assert probe.call_count == 3
