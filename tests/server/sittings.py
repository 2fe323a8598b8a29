"""Holds real sittings. The bot under test has chair 0, and plain clients on threads have the others."""

import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import grpc

from doubloon_rules.games import Setup
from doubloon_server import system
from doubloon_server.clocks import Clocks
from doubloon_server.door import private_venue
from doubloon_server.plan import Fixture, Guest, Sitting, SittingReport, Watcher
from doubloon_server.sitting import hold_sitting
from doubloon_tournaments.launch.program import Program
from doubloon_tournaments.launch.recipe import PYTHON
from tests.commands import PATIENCE
from tests.server import plain_client

GENEROUS = Clocks(move_time=60, time_bank=60, startup_time=PATIENCE)
# Short enough to wait out, and long enough for an honest move on a loaded machine.
STRICT = Clocks(move_time=2, time_bank=0, startup_time=PATIENCE)
SHORT_GAME = Setup.read("skull-king", 2, {"rounds": [2, 5]})
BY_HAND = Guest(None, clocked=False)


def fixture(game, seats=2):
    return Fixture(game, game.to_bytes(32, "big"), tuple((seat + game) % seats for seat in range(seats)))


def seat_in(game, seats=2):
    """That of chair 0."""
    return fixture(game, seats).seating.index(0)


def program(path, **params):
    return Guest(Program((PYTHON, path.name), path.parent, params))


def module(name, **params):
    return Guest(Program((PYTHON, "-m", f"tests.server.{name}"), Path(__file__).parents[2], params))


def play_plainly(address, token):
    with suppress(grpc.RpcError):
        plain_client.play(address, token, games_at_once=1024)


@dataclass
class Held:
    report: SittingReport
    notices: list

    @property
    def records(self):
        return {game.fixture_id: game.record for game in self.report.games}

    @property
    def moves(self):
        return {game: record.moves for game, record in self.records.items()}

    @property
    def faults(self):
        """By game. Those in `game_over` are not among them, and no other chair may have any."""
        assert {notice.chair for notice in self.notices} <= {0}
        return {game: fault for game, record in self.records.items() for fault in record.faults.values()}

    @property
    def kinds(self):
        return {game: fault.kind for game, fault in self.faults.items()}

    def log(self, game=...):
        return "".join(entry.text for entry in self.report.chairs[0].log if game in (..., entry.game))


class _Host(Watcher):
    def __init__(self, threads, client, stop):
        self.notices, self.clients = [], {}
        self._threads, self._client, self._stop = threads, client, stop

    def faulted(self, notice):
        self.notices.append(notice)

    def awaits(self, chair, address, token):
        if chair not in self.clients:
            self.clients[chair] = self._threads.submit(
                play_plainly if chair else self._client, address, token
            )
            self.clients[chair].add_done_callback(lambda done: done.exception() and self._stop.set())


@contextmanager
def venue(chairs=4):
    with (
        tempfile.TemporaryDirectory(dir=system.socket_home()) as folder,
        private_venue(Path(folder), chairs) as place,
    ):
        yield place


def hold(guest, games=1, *, client=play_plainly, setup=SHORT_GAME, clocks=GENEROUS, wave=512, at=None):
    """For a guest that is started by hand, `client` is run once, on a thread, with the address and token."""
    if at is None:
        with venue() as place:
            return hold(guest, games, client=client, setup=setup, clocks=clocks, wave=wave, at=place)
    guests = (guest, *[BY_HAND] * (setup.seats - 1))
    fixtures = tuple(fixture(game, setup.seats) for game in range(1, games + 1))
    sitting = Sitting(setup, clocks, guests, fixtures, seconds=None, first_wave=wave, largest_wave=wave)
    stop = threading.Event()
    watchdog = threading.Timer(PATIENCE, stop.set)
    watchdog.start()
    try:
        with ThreadPoolExecutor(setup.seats) as threads:
            host = _Host(threads, client, stop)
            report = hold_sitting(sitting, at, host, stop)
    finally:
        watchdog.cancel()
    for started in host.clients.values():
        started.result()
    assert len(report.games) == games
    return Held(report, host.notices)
