"""Runs real sittings. The bot under test has index 0, and the other bots are plain clients on threads."""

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
from tests.commands import TIMEOUT
from tests.server import plain_client

GENEROUS = Clocks(move_time=60, time_bank=60, startup_time=TIMEOUT)
# Short enough to wait out, and long enough for an honest move on a loaded machine.
STRICT = Clocks(move_time=2, time_bank=0, startup_time=TIMEOUT)
SHORT_GAME = Setup.read("skull-king", 2, {"rounds": [2, 5]})
EXTERNAL = BotSpec("0", None, clocked=False)


def scheduled_game(game, seats=2):
    """Returns game number `game`, with a fixed deal and the seating rotated by that number."""
    return ScheduledGame(
        game, game.to_bytes(32, "big"), tuple((seat + game) % seats for seat in range(seats))
    )


def seat_in(game, seats=2):
    """Returns the seat of the bot under test in this game."""
    return scheduled_game(game, seats).seating.index(0)


def program(path, **params):
    """Returns the spec of a bot that runs this Python file."""
    return BotSpec("0", Program((PYTHON, path.name), path.parent, params))


def module(name, **params):
    """Returns the spec of a bot that runs this module of tests.server."""
    return BotSpec("0", Program((PYTHON, "-m", f"tests.server.{name}"), Path(__file__).parents[2], params))


def play_first_moves(address, token):
    with suppress(grpc.RpcError):
        plain_client.play(address, token, games_at_once=1024)


@dataclass
class Outcome:
    """A sitting's report, and the BotFaulted events that it sent."""

    report: SittingReport
    fault_events: list

    @property
    def records(self):
        return {game.game_id: game.record for game in self.report.games}

    @property
    def moves(self):
        return {game: record.moves for game, record in self.records.items()}

    @property
    def faults(self):
        """The faults by game, without those in `game_over`. Only the bot under test may have any."""
        assert {event.bot for event in self.fault_events} <= {"0"}
        return {game: fault for game, record in self.records.items() for fault in record.faults.values()}

    @property
    def kinds(self):
        return {game: fault.kind for game, fault in self.faults.items()}

    def log(self, game=...):
        """Returns all the tested bot's output, or one game's. None selects output outside any game."""
        return "".join(entry.text for entry in self.report.bots[0].log if game in (..., entry.game))


class _ClientStarter(RunObserver):
    """Collects faults, and starts a client on a thread for each external bot."""

    def __init__(self, threads, client, stop):
        self.fault_events, self.clients = [], {}
        self._threads, self._client, self._stop = threads, client, stop

    def notify(self, event):
        if isinstance(event, BotFaulted):
            self.fault_events.append(event)
        elif isinstance(event, BotAwaited) and event.bot not in self.clients:
            client = self._client if event.bot == "0" else play_first_moves
            self.clients[event.bot] = self._threads.submit(client, event.address, event.token)
            self.clients[event.bot].add_done_callback(lambda done: done.exception() and self._stop.set())


@contextmanager
def endpoint(bot_count=4):
    with (
        tempfile.TemporaryDirectory(dir=system.short_temp_folder()) as folder,
        private_endpoint(Path(folder), bot_count) as server,
    ):
        yield server


def play_sitting(
    spec, games=1, *, client=play_first_moves, setup=SHORT_GAME, clocks=GENEROUS, wave=512, at=None
):
    """Plays `games` games with the bot `spec`, at the endpoint `at` or a new one, and returns the Outcome.

    If the bot is external, `client` is run once, on a thread, with the address and token.
    """
    if at is None:
        with endpoint() as server:
            return play_sitting(spec, games, client=client, setup=setup, clocks=clocks, wave=wave, at=server)
    specs = (spec, *(replace(EXTERNAL, name=str(number)) for number in range(1, setup.seats)))
    scheduled = tuple(scheduled_game(game, setup.seats) for game in range(1, games + 1))
    sitting = Sitting(setup, clocks, specs, scheduled, seconds=None, first_wave=wave, max_wave_size=wave)
    stop = StopToken()
    watchdog = threading.Timer(TIMEOUT, stop.set)
    watchdog.start()
    try:
        with ThreadPoolExecutor(setup.seats) as threads:
            observer = _ClientStarter(threads, client, stop)
            report = run_sitting(sitting, at, observer, stop)
    finally:
        watchdog.cancel()
    for started in observer.clients.values():
        started.result()
    assert len(report.games) == games
    return Outcome(report, observer.fault_events)
