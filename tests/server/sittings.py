"""Holds real sittings. The bot under test has chair 0, and plain clients on threads have the others."""

import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import grpc

from doubloon_common import system
from doubloon_common.stop import StopToken
from doubloon_rules.registry import Setup
from doubloon_server.clocks import Clocks
from doubloon_server.play_service import private_endpoint
from doubloon_server.progress import BotAwaited, BotFaulted, RunObserver
from doubloon_server.sitting import run_sitting
from doubloon_server.sitting_spec import BotSpec, ScheduledGame, Sitting, SittingReport
from doubloon_tournaments.launch.manifest import PYTHON
from doubloon_tournaments.launch.program import Program
from tests.commands import PATIENCE
from tests.server import plain_client

GENEROUS = Clocks(move_time=60, time_bank=60, startup_time=PATIENCE)
# Short enough to wait out, and long enough for an honest move on a loaded machine.
STRICT = Clocks(move_time=2, time_bank=0, startup_time=PATIENCE)
SHORT_GAME = Setup.read("skull-king", 2, {"rounds": [2, 5]})
BY_HAND = BotSpec("0", None, clocked=False)


def fixture(game, seats=2):
    return ScheduledGame(
        game, game.to_bytes(32, "big"), tuple((seat + game) % seats for seat in range(seats))
    )


def seat_in(game, seats=2):
    """That of chair 0."""
    return fixture(game, seats).seating.index(0)


def program(path, **params):
    return BotSpec("0", Program((PYTHON, path.name), path.parent, params))


def module(name, **params):
    return BotSpec("0", Program((PYTHON, "-m", f"tests.server.{name}"), Path(__file__).parents[2], params))


def play_plainly(address, token):
    with suppress(grpc.RpcError):
        plain_client.play(address, token, games_at_once=1024)


@dataclass
class Held:
    report: SittingReport
    notices: list

    @property
    def records(self):
        return {game.game_id: game.record for game in self.report.games}

    @property
    def moves(self):
        return {game: record.moves for game, record in self.records.items()}

    @property
    def faults(self):
        """By game. Those in `game_over` are not among them, and no other chair may have any."""
        assert {notice.bot for notice in self.notices} <= {"0"}
        return {game: fault for game, record in self.records.items() for fault in record.faults.values()}

    @property
    def kinds(self):
        return {game: fault.kind for game, fault in self.faults.items()}

    def log(self, game=...):
        return "".join(entry.text for entry in self.report.bots[0].log if game in (..., entry.game))


class _Host(RunObserver):
    def __init__(self, threads, client, stop):
        self.notices, self.clients = [], {}
        self._threads, self._client, self._stop = threads, client, stop

    def notify(self, event):
        if isinstance(event, BotFaulted):
            self.notices.append(event)
        elif isinstance(event, BotAwaited) and event.bot not in self.clients:
            client = self._client if event.bot == "0" else play_plainly
            self.clients[event.bot] = self._threads.submit(client, event.address, event.token)
            self.clients[event.bot].add_done_callback(lambda done: done.exception() and self._stop.set())


@contextmanager
def endpoint(chairs=4):
    with (
        tempfile.TemporaryDirectory(dir=system.socket_home()) as folder,
        private_endpoint(Path(folder), chairs) as place,
    ):
        yield place


def hold(spec, games=1, *, client=play_plainly, setup=SHORT_GAME, clocks=GENEROUS, wave=512, at=None):
    """For a guest that is started by hand, `client` is run once, on a thread, with the address and token."""
    if at is None:
        with endpoint() as place:
            return hold(spec, games, client=client, setup=setup, clocks=clocks, wave=wave, at=place)
    specs = (spec, *(replace(BY_HAND, name=str(number)) for number in range(1, setup.seats)))
    scheduled = tuple(fixture(game, setup.seats) for game in range(1, games + 1))
    sitting = Sitting(setup, clocks, specs, scheduled, seconds=None, first_wave=wave, largest_wave=wave)
    stop = StopToken()
    watchdog = threading.Timer(PATIENCE, stop.set)
    watchdog.start()
    try:
        with ThreadPoolExecutor(setup.seats) as threads:
            host = _Host(threads, client, stop)
            report = run_sitting(sitting, at, host, stop)
    finally:
        watchdog.cancel()
    for started in host.clients.values():
        started.result()
    assert len(report.games) == games
    return Held(report, host.notices)
