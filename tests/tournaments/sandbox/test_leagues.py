"""The sandbox as an organizer meets it, through the command."""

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
from tests.tournaments.launch.bots import HONEST, python_bot, write_folder
from tests.tournaments.launch.waiting import alive, eventually
from tests.tournaments.sandbox.organizers import (
    CHECKOUT,
    USERS,
    as_user,
    command_of,
    doubloon,
    environment_at,
    faults_by_bot,
    write_league,
)

NODE_PROWLER = """
const { desk, port } = JSON.parse(process.env.DOUBLOON_PARAMS);
if (require("fs").existsSync(`${desk}/home/diary`)) console.log("worked: read");
const play = () => require("child_process").spawnSync(process.argv[2], ["player.py"], { stdio: "inherit" });
const client = require("net").connect(port, "127.0.0.1");
client.on("connect", () => { console.log("worked: connect"); client.destroy(); play(); });
client.on("error", play);
"""


@pytest.fixture
def bait(desk, user):
    write_folder(desk / "home", {"diary": "private"})
    with ExitStack() as stack:
        port = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        for address in (str(desk / "listener"), f"\0{desk}"):
            stack.enter_context(socket.create_server(address, family=socket.AF_UNIX))
        (desk / "listener").chmod(0o666)
        waiting = as_user(user, "sh", "-c", "echo $$; read -r _", desk)
        bystander = stack.enter_context(
            subprocess.Popen(waiting, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )
        pid = int(bystander.stdout.readline())
        yield {
            "desk": str(desk),
            "port": port,
            "pid": pid,
            "checkout": str(CHECKOUT),
            "package": pytest.__file__,
        }


@pytest.mark.parametrize("mode", ["required", "off"])
@pytest.mark.parametrize("user", USERS)
@pytest.mark.slow
def test_what_a_bot_can_do_without_the_sandbox_it_cannot_do_inside(sandbox, desk, bait, user, mode):
    write_folder(desk / "prowler", {"bot.py": Path(__file__).with_name("prowler.py").read_text()})
    write_folder(desk / "honest", {"bot.py": HONEST})
    manifest = f"run = {json.dumps(['node', 'bot.js', sys.executable if mode == 'off' else 'python'])}"
    write_folder(desk / "node", {"bot.toml": manifest, "bot.js": NODE_PROWLER, "player.py": HONEST})
    league = write_league(desk, mode, ["prowler", "node", "honest"], bait)
    standings = doubloon(user, desk, *league, ORGANIZER_NOTE="private")
    assert faults_by_bot(standings) == {"prowler": {}, "node": {}, "honest": {}}

    log, node_log = (doubloon(user, desk, "logs", "results", name) for name in ("prowler", "node"))
    tried = set(json.loads(re.search(r"tried: (.*)", log)[1]))
    # Whether namespaces can be made outside depends on the machine.
    worked = set(re.findall(r"worked: (.*)", log)) | ({"make a user namespace"} if mode == "off" else set())
    assert worked == (tried if mode == "off" else set())
    assert set(re.findall(r"worked: (.*)", node_log)) == ({"read", "connect"} if mode == "off" else set())


@pytest.mark.parametrize("user", USERS)
def test_a_bot_whose_child_goes_over_the_memory_limit_faults_alone(sandbox, desk, user):
    hoard = "import time; hoard = b'x' * (300 << 20); time.sleep(50)"
    greedy = python_bot("import subprocess", f"subprocess.run(['python', '-c', {hoard!r}])")
    write_folder(desk / "greedy", {"bot.py": greedy})
    write_folder(desk / "honest", {"bot.py": HONEST})
    standings = doubloon(user, desk, *write_league(desk, "required", ["greedy", "honest"]))
    assert faults_by_bot(standings) == {"greedy": {"memory": 2}, "honest": {}}
    log = doubloon(user, desk, "logs", "results", "greedy")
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
def test_nothing_outlives_a_killed_league_while_one_bot_spins_and_one_is_frozen(sandbox, desk, user, victims):
    detach = "import subprocess; subprocess.Popen(['sleep', '601'], start_new_session=True)"
    for name in ("first", "second"):
        write_folder(desk / name, {"bot.py": python_bot(on_bid=f"{detach}\nwhile True: pass")})
    command = command_of(user, *write_league(desk, "required", ["first", "second"]))
    with subprocess.Popen(command, cwd=desk, env=environment_at(desk), stderr=subprocess.DEVNULL) as league:
        root = psutil.Process(league.pid)
        try:
            eventually(lambda: running(root, "601"))
            [worker] = running(root, "doubloon_tournaments.runner.worker")
            everyone, targets = root.children(recursive=True), {"worker": worker, "runner": worker.parent()}
            homes = [
                home for home in (sandbox.memory_home, sandbox.freezer_home) if home and user == USERS[0]
            ]
            groups = [group for home in homes for group in home.glob(f"doubloon-{worker.pid}-*")]
            assert len(groups) == 2 * len(homes)
            # Stopped first, so that neither can tidy up after the other.
            for signal in (psutil.Process.suspend, psutil.Process.kill):
                for victim in victims:
                    signal(targets[victim])
            eventually(lambda: not alive(everyone))
        finally:
            league.kill()
    assert [group for group in groups if group.exists()] == []
    assert [entry.name for entry in desk.glob("doubloon-*")] == []


@pytest.mark.parametrize("user", USERS)
def test_doctor_finds_that_all_holds_which_this_user_can_have(sandbox, desk, user):
    report = json.loads(doubloon(user, desk, "doctor", "--json"))
    missing = {found["protection"]: found["cure"] for found in report["protections"] if not found["holds"]}
    assert report["sandbox"]
    assert set(missing) <= {"memory-limit"}
    assert all("Delegate=yes" in cure for cure in missing.values())


def test_without_bubblewrap_auto_warns_required_refuses_and_doctor_says_what_to_install(desk):
    write_folder(desk, {"first/bot.py": HONEST, "second/bot.py": HONEST})
    no_tools = environment_at(desk, PATH=str(desk))

    def league(mode):
        command = command_of(USERS[0], *write_league(desk, mode, ["first", "second"]))
        return subprocess.run(command, cwd=desk, env=no_tools, capture_output=True, text=True)

    refused = league("required")
    assert refused.returncode == 2
    assert "apt install bubblewrap" in refused.stderr
    assert "leave out --sandbox" in refused.stderr
    warned = league("auto")
    assert warned.returncode == 0
    assert warned.stderr.count("apt install bubblewrap") == 1
    assert "apt install bubblewrap" in doubloon(USERS[0], desk, "doctor", PATH=os.devnull)


def test_the_machine_is_probed_once_for_a_league_a_late_entry_and_a_match(sandbox, desk, monkeypatch):
    write_folder(desk, {"first/bot.py": HONEST, "second/bot.py": HONEST})
    write_league(desk, "required", ["first", "second"])
    monkeypatch.setattr(detection, "probe", probe := Mock(wraps=detection.probe))
    results = run_league(desk / "league.toml", out=desk / "results", jobs=1).folder
    assert probe.call_count == 1
    with LocalPool(1, RunObserver()) as pool:
        add_late(results, "random", (), None, "Late", pool, RunObserver())
        assert probe.call_count == 2
        entries = read_entries(["random", "random"], "skull")
        match = Match(Setup.read("skull", 2, {}), Limits(), entries, match_schedule(2, 1), sandboxed=True)
        play_match(match, desk / "match", pool, RunObserver(), RunOptions())
    assert probe.call_count == 3
