"""Leagues on a real scheduler and real workers."""

import json
import shutil
import signal
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from doubloon_common.errors import MachineFailure
from doubloon_tournaments import run_league
from doubloon_tournaments.cluster.folder import create_cluster
from doubloon_tournaments.launch.sandbox.detection import choose_sandbox
from doubloon_tournaments.launch.sandbox.protections import ESSENTIAL_PROTECTIONS
from tests.commands import TIMEOUT, doubloon, wait_until, write, write_bot
from tests.tournaments.cluster.machines import Machines
from tests.tournaments.contest.contests import accepted_without_check, change_settings, invited, make_contest
from tests.tournaments.launch.index import add_wheel, use_index
from tests.tournaments.launch.waiting import alive
from tests.tournaments.leagues import (
    everything_played,
    games_by_process,
    query,
    stored_games,
    tables_of,
    write_league,
    write_reporting_bot,
)

pytestmark = pytest.mark.slow

GAMES = 24
# On a worker, while the file hold.WORKER is there, it stops at its first bid after one whole game.
STALLS = """
    if finished and (HERE / f"hold.{(where := os.environ.get('WORKER'))}").exists():
        (HERE / "pid").with_suffix(f".{where}").write_text(str(os.getpid()))
        (HERE / "pid").with_suffix(f".{where}").rename(HERE / f"stalled.{where}")
        while (HERE / f"hold.{where}").exists():
            time.sleep(0.02)
"""
ERRS = """
    if not finished and os.environ.get("WORKER") and (HERE / "err").exists():
        raise ValueError
"""


class Staller:
    """A seeded league that can be held up in the middle of its sittings."""

    def __init__(self, folder):
        self.folder = folder
        write_bot(
            folder / "staller.py",
            top=f"from pathlib import Path\nHERE, finished = Path({str(folder)!r}), []",
            bid=STALLS + ERRS,
            more="def game_over(self, result):\n    finished.append(result)",
        )
        bots = {"staller": '"staller.py"', "random": '"random"'}
        self.file = write_league(folder, bots, seed=5, games_per_bot=GAMES)
        self.local_games = everything_played(run_league(self.file, out=folder / "local", jobs=1).folder)

    def hold(self, *workers):
        for mark in self.folder.glob("stalled.*"):
            mark.unlink()
        for worker in workers:
            (self.folder / f"hold.{worker}").touch()

    def release(self):
        for mark in *self.folder.glob("hold.*"), *self.folder.glob("err"):
            mark.unlink()

    def stalled_on(self, worker):
        mark = self.folder / f"stalled.{worker}"
        wait_until(mark.exists)
        return psutil.Process(int(mark.read_text()))


@pytest.fixture(scope="module")
def machines(tmp_path_factory):
    with Machines(tmp_path_factory.mktemp("machines")) as started:
        yield started


@pytest.fixture(scope="module")
def _staller(tmp_path_factory):
    return Staller(tmp_path_factory.mktemp("staller"))


@pytest.fixture
def staller(_staller):
    yield _staller
    _staller.release()


def workers_in(results):
    return {worker for (worker,) in query(results, "SELECT worker FROM games")}


def faults_in(results):
    return query(results, "SELECT count(fault_kind) FROM seats")[0][0]


def protections_in(results):
    return json.loads(query(results, "SELECT protections FROM stages")[0][0])


def test_two_workers_give_exactly_the_games_of_a_local_run(machines, staller, tmp_path):
    machines.run_only("ann", "bob")
    staller.hold("ann", "bob")
    league = machines.league(staller.file, "--out", tmp_path)
    staller.stalled_on("ann")
    bot = staller.stalled_on("bob")
    assert bot.cwd().startswith(str(machines.home / "bob"))
    staller.release()
    league.ends_with(0)
    assert stored_games(tmp_path) == GAMES
    assert everything_played(tmp_path) == staller.local_games
    assert workers_in(tmp_path) == {"ann", "bob"}


def test_a_process_on_a_worker_goes_on_to_other_tables_and_never_gets_a_deal_twice(machines, tmp_path):
    machines.run_only("ann", "bob")
    write_reporting_bot(tmp_path / "mine.py")
    file = write_league(tmp_path, dict.fromkeys("abcd", '"mine.py"'), games_per_bot=12)
    machines.league(file, "--out", tmp_path / "r").ends_with(0)
    assert (
        max(len(tables_of(tmp_path / "r", games)) for games in games_by_process(tmp_path / "r").values()) == 3
    )


def test_nothing_listens_but_the_one_port_with_tls(machines):
    machines.run_only("ann", "bob")
    machines.workers["ann"].wait_for_output("has joined")
    for command in machines.scheduler, machines.workers["ann"]:
        [port] = ports_of(command)
        assert port.ip == "127.0.0.1"
        assert first_byte(port, machines.cluster.tls())


def ports_of(command):
    sockets = psutil.Process(command.process.pid).net_connections()
    return [each.laddr for each in sockets if each.status == psutil.CONN_LISTEN]


def first_byte(address, context):
    """Dask speaks first to whoever it lets in."""
    with (
        suppress(ssl.SSLError, ConnectionError),
        socket.create_connection(address, TIMEOUT) as plain,
        context.wrap_socket(plain) as connection,
    ):
        return connection.recv(1)
    return b""


def test_a_client_without_the_certificate_is_refused(machines, tmp_path):
    machines.run_only("ann", "bob")
    machines.workers["ann"].wait_for_output("has joined")
    context = ssl.create_default_context(cadata=machines.cluster.authority)
    context.check_hostname = False
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    ports = [*ports_of(machines.scheduler), *ports_of(machines.workers["ann"])]
    assert [first_byte(port, context) for port in ports] == [b"", b""]
    other = create_cluster(tmp_path / "other", str(machines.cluster.scheduler))
    context.load_cert_chain(other.member)
    assert [first_byte(port, context) for port in ports] == [b"", b""]
    context.load_cert_chain(machines.cluster.member)
    assert all(first_byte(port, context) for port in ports)
    refused = doubloon("cluster", "worker", other.path, cwd=tmp_path, status=2)
    assert "does not share the certificates" in refused.err


def test_a_fault_is_shown_at_once_and_ctrl_c_keeps_the_finished_games(machines, staller, tmp_path):
    machines.run_only("ann", "bob")
    staller.hold("ann", "bob")
    (staller.folder / "err").touch()
    league = machines.league(staller.file, "--out", tmp_path)
    bots = [staller.stalled_on("ann"), staller.stalled_on("bob")]
    league.wait_for_output("Fault: staller, exception")
    assert stored_games(tmp_path) == 0
    league.process.send_signal(signal.SIGINT)
    league.ends_with(130)
    assert stored_games(tmp_path) == 2
    assert not alive(bots)
    assert f"doubloon league {tmp_path} --cluster {machines.cluster.path}" in league.output


def test_a_sitting_that_fails_on_one_worker_is_run_on_another(machines, staller, tmp_path):
    machines.run_only("ann", "bob")
    staller.hold("bob")
    league = machines.league(staller.file, "--out", tmp_path)
    staller.stalled_on("bob").parent().kill()
    league.ends_with(0)
    assert "A sitting failed on the worker bob" in league.output
    assert everything_played(tmp_path) == staller.local_games
    assert workers_in(tmp_path) == {"ann"}


def test_a_worker_that_fails_three_sittings_is_refused_until_it_is_restarted(machines, tmp_path):
    machines.run_only("bob")
    broken = write(tmp_path / "broken", "")
    fails = f"if 'WORKER' in os.environ and os.path.exists({str(broken)!r}): os.kill(os.getppid(), 9)"
    write_bot(tmp_path / "killer.py", bid=fails)
    bots = {"killer": '"killer.py"', "random": '"random"'}
    file = write_league(tmp_path, bots, games_per_bot=4, limits="games_per_sitting = 1")
    league = machines.league(file, "--out", tmp_path / "out", "--cluster-wait", "3m")
    league.wait_for_output("The worker bob is refused. 3 sittings in a row failed there")
    league.wait_for_output("The cluster has no worker that can play")
    broken.unlink()
    machines.run_only()
    machines.run_only("bob")
    league.ends_with(0)
    assert league.output.count("A sitting failed on the worker bob") == 3
    assert workers_in(tmp_path / "out") == {None, "bob"}
    assert (stored_games(tmp_path / "out"), faults_in(tmp_path / "out")) == (4, 0)


def test_a_worker_that_the_scheduler_cannot_call_is_refused(machines, staller, tmp_path):
    machines.run_only("ann")
    with socket.socket() as shut:
        # As behind NAT, the address that it gives is not the one that it listens on.
        shut.bind(("127.0.0.1", 0))
        address = f"tls://127.0.0.1:{shut.getsockname()[1]}"
        write(
            tmp_path / "nat/sitecustomize.py",
            f"""
            import distributed, functools
            Worker = distributed.Worker
            Worker.__init__ = functools.partialmethod(Worker.__init__, contact_address={address!r})
            """,
        )
        machines.start_worker("hidden", PYTHONPATH=str(tmp_path / "nat"))
        machines.run_only("ann", "hidden")
        league = machines.league(staller.file, "--out", tmp_path / "out")
        league.ends_with(0)
    assert f"The worker hidden is refused. The scheduler cannot call it at {address}" in league.output
    assert workers_in(tmp_path / "out") == {"ann"}


def test_two_runners_share_the_workers_and_ctrl_c_stops_only_its_own(machines, staller, tmp_path):
    machines.run_only("ann", "bob")
    staller.hold("bob")
    first = machines.league(staller.file, "--out", tmp_path / "first")
    staller.stalled_on("bob")
    wait_until(lambda: stored_games(tmp_path / "first") == GAMES // 2)
    staller.hold("ann")
    second = machines.league(staller.file, "--out", tmp_path / "second")
    bot = staller.stalled_on("ann")
    first.process.send_signal(signal.SIGINT)
    first.ends_with(130)
    staller.stalled_on("bob")
    assert alive([bot])
    staller.release()
    second.ends_with(0)
    assert stored_games(tmp_path / "first") == GAMES // 2 + 1
    assert everything_played(tmp_path / "second") == staller.local_games
    assert "Warning" not in second.output


def test_a_name_or_a_port_that_is_taken_is_bad_input(machines):
    machines.run_only("ann", "bob")
    twin = doubloon("cluster", "worker", "cluster", "--name", "ann", cwd=machines.home, status=2)
    assert "already has a worker called ann" in twin.err
    second = doubloon("cluster", "scheduler", "cluster", cwd=machines.home, status=2)
    assert f"Cannot listen on {machines.cluster.scheduler}" in second.err


def test_the_bots_of_a_runner_that_is_killed_are_stopped(machines, staller, tmp_path):
    machines.run_only("ann", "bob")
    staller.hold("ann", "bob")
    league = machines.league(staller.file, "--out", tmp_path)
    bots = [staller.stalled_on("ann"), staller.stalled_on("bob")]
    league.kill()
    # Well before the time bank would have ended them.
    assert not psutil.wait_procs(bots, timeout=60)[1]


def test_a_league_resumed_after_its_scheduler_was_killed_has_the_same_games(machines, staller, tmp_path):
    machines.run_only("ann", "bob")
    staller.hold("bob")
    interrupted = machines.league(staller.file, "--out", tmp_path)
    bots = [staller.stalled_on("bob")]
    wait_until(lambda: stored_games(tmp_path) == GAMES // 2)
    machines.scheduler.kill()
    interrupted.ends_with(3)
    assert f"The scheduler at {machines.cluster.scheduler} was lost" in interrupted.output
    assert not psutil.wait_procs(bots, timeout=60)[1]
    staller.release()
    resumed = machines.league(tmp_path, "--cluster-wait", "3m")
    resumed.wait_for_output("No scheduler answers")
    machines.start_scheduler()
    resumed.ends_with(0)
    assert everything_played(tmp_path) == staller.local_games
    assert workers_in(tmp_path) <= {"ann", "bob"}
    assert "Traceback" not in machines.workers["ann"].output


def test_workers_that_are_killed_mid_sitting_cost_neither_a_game_nor_a_try(machines, staller, tmp_path):
    machines.run_only("ann", "bob")
    staller.hold("ann", "bob", "cat", "dan")
    league = machines.league(staller.file, "--out", tmp_path, "--cluster-wait", "3m")
    staller.stalled_on("bob")
    for name, how in ("ann", signal.SIGKILL), ("cat", signal.SIGTERM), ("dan", signal.SIGKILL):
        worker = machines.workers["ann"] if name == "ann" else machines.start_worker(name)
        bot = staller.stalled_on(name)
        worker.process.send_signal(how)
        league.wait_for_output(f"The worker {name} left")
        assert not psutil.wait_procs([bot], timeout=60)[1]
    machines.workers["cat"].ends_with(0)
    staller.release()
    league.ends_with(0)
    assert "Warning" not in league.output
    assert everything_played(tmp_path) == staller.local_games
    assert "bob" in workers_in(tmp_path) <= {"bob", "cat"}


def test_a_sitting_that_every_worker_leaves_stops_the_run(machines, staller, tmp_path, monkeypatch):
    monkeypatch.setattr("doubloon_tournaments.cluster.dispatch.MAX_DEPARTURES", 1)
    monkeypatch.setattr("doubloon_tournaments.cluster.DEFAULT_WAIT_SECONDS", TIMEOUT)
    machines.run_only("ann")
    staller.hold("ann", "bob", "cat")
    with pytest.warns(match="left while they ran it"), ThreadPoolExecutor() as thread:
        league = thread.submit(run_league, staller.file, out=tmp_path, cluster=machines.cluster.path)
        for leaves, stays in ("ann", ["bob"]), ("bob", ["cat"]), ("cat", []):
            staller.stalled_on(leaves)
            machines.run_only(*stays)
        with pytest.raises(MachineFailure, match=r"left while they ran it"):
            league.result(TIMEOUT)
    assert stored_games(tmp_path) == 0


def test_a_worker_that_comes_back_to_find_its_name_taken_waits_for_it(machines):
    machines.run_only("ann")
    ann = machines.workers["ann"]
    ann.wait_for_output("has joined")
    joined = ann.output.count("has joined")
    ann.process.send_signal(signal.SIGSTOP)
    machines.scheduler.kill()
    machines.start_scheduler()
    namesake = machines.start("cluster", "worker", "cluster", "--name", "ann")
    namesake.wait_for_output("has joined")
    ann.process.send_signal(signal.SIGCONT)
    ann.wait_for_output("still has a worker called ann")
    namesake.kill()
    ann.wait_for_output("has joined", joined + 1)


def test_workers_install_the_runners_lock_and_build_once_and_their_failures_are_their_own(
    machines, tmp_path, monkeypatch
):
    for index in "runner", "worker":
        add_wheel(tmp_path / index, "compass", "1.0", {"compass.py": "NORTH = 1"})
    # The same bytes, and beside them a newer release that only the lock keeps out.
    wheel = "compass/compass-1.0-py3-none-any.whl"
    (tmp_path / "worker" / wheel).write_bytes((tmp_path / "runner" / wheel).read_bytes())
    add_wheel(tmp_path / "worker", "compass", "2.0", {"compass.py": "NORTH = 2"})
    write_bot(tmp_path / "sailor/bot.py", top="import compass", bid="assert compass.NORTH == 1")
    write(tmp_path / "sailor/requirements.txt", "compass")
    builds = tmp_path / "builds"
    build = ["sh", "-c", f'echo "at $WORKER" >> {builds}; test "$WORKER" != bob']
    write(tmp_path / "sailor/bot.toml", f'run = ["python", "bot.py"]\nbuild = {json.dumps(build)}')
    file = write_league(tmp_path, {"sailor": '"sailor"', "random": '"random"'}, games_per_bot=4)
    use_index(monkeypatch, tmp_path / "worker")
    machines.run_only()
    machines.run_only("ann", "bob")
    use_index(monkeypatch, tmp_path / "runner")
    league = machines.league(file, "--out", tmp_path / "out")
    league.ends_with(0)
    assert "The worker bob cannot run sailor" in league.output
    assert sorted(builds.read_text().splitlines()) == ["at ", "at ann", "at bob"]
    assert workers_in(tmp_path / "out") == {"ann"}
    assert (stored_games(tmp_path / "out"), faults_in(tmp_path / "out")) == (4, 0)


def test_a_bot_that_starts_on_no_worker_plays_on_the_runner(machines, tmp_path):
    machines.run_only("ann")
    write_bot(tmp_path / "local_only.py", top='assert "WORKER" not in os.environ')
    file = write_league(tmp_path, {"local_only": '"local_only.py"', "random": '"random"'}, games_per_bot=2)
    league = machines.league(file, "--out", tmp_path / "out", "--jobs", 1)
    league.ends_with(0)
    assert "The worker ann cannot run local_only" in league.output
    assert "run on this machine" in league.output
    assert workers_in(tmp_path / "out") == {None}
    assert (stored_games(tmp_path / "out"), faults_in(tmp_path / "out")) == (2, 0)


def test_a_contests_finals_are_played_on_the_workers(machines, tmp_path):
    machines.run_only("ann")
    contest = make_contest(tmp_path / "cup")
    with contest.database() as database:
        accepted_without_check(contest, database, invited(contest, database, "team-a"))
    change_settings(contest.folder, deadline="2001-01-01T00:00:00Z")
    machines.start("contest", "finals", contest.folder, "--cluster", machines.cluster.path).ends_with(0)
    assert workers_in(contest.finals) == {"ann"}
    assert (stored_games(contest.finals), faults_in(contest.finals)) == (8, 0)


def test_only_the_protections_of_every_worker_are_stored_and_unfit_workers_are_refused(machines, tmp_path):
    if choose_sandbox("auto").bubblewrap is None:
        pytest.skip("The sandbox needs bubblewrap: sudo apt install bubblewrap")
    machines.run_only("ann")
    write(tmp_path / "old/sitecustomize.py", "import doubloon as v\nv.__version__ = '0.0.1'")
    (tmp_path / "bin").mkdir()
    for tool in "rm", "chmod":
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    machines.start_worker("old", PYTHONPATH=str(tmp_path / "old"))
    machines.start_worker("bare", PATH=str(tmp_path / "bin"))
    machines.run_only("ann", "old", "bare")

    strict = machines.league(write_league(tmp_path, sandbox='"required"'), "--out", tmp_path / "strict")
    strict.ends_with(0)
    assert "The worker old is refused. It has Doubloon 0.0.1" in strict.output
    assert "The worker bare is refused. The league requires a sandbox" in strict.output
    assert workers_in(tmp_path / "strict") == {"ann"}
    assert faults_in(tmp_path / "strict") == 0
    assert set(ESSENTIAL_PROTECTIONS) <= set(protections_in(tmp_path / "strict"))

    lax = machines.league(write_league(tmp_path, sandbox='"auto"'), "--out", tmp_path / "lax")
    lax.ends_with(0)
    assert "On the worker bare: There is no sandbox" in lax.output
    assert workers_in(tmp_path / "lax") == {"ann", "bare"}
    assert protections_in(tmp_path / "lax") == []


def test_with_no_worker_or_no_scheduler_the_runner_says_so_and_ends(machines, staller, tmp_path):
    machines.run_only()
    idle = machines.league(staller.file, "--out", tmp_path, "--cluster-wait", "0s")
    idle.ends_with(3)
    assert "Error: The cluster has no worker" in idle.output
    machines.scheduler.process.terminate()
    machines.scheduler.ends_with(0)
    without_scheduler = machines.league(tmp_path, "--cluster-wait", "0s")
    without_scheduler.ends_with(3)
    assert f"Error: No scheduler answers at {machines.cluster.scheduler}" in without_scheduler.output
