"""One table of a standing referee: its sitting, and the updates that spectators are sent."""

import logging
import threading
from collections.abc import Callable, Iterator
from dataclasses import asdict

from doubloon.v1 import referee_pb2, tables_pb2 as pb
from doubloon_common.stop import StopToken
from doubloon_rules.table import Table
from doubloon_server.play_service import Endpoint
from doubloon_server.progress import BotAwaited, ProgressEvent, RunObserver
from doubloon_server.sitting import run_sitting
from doubloon_server.standing.records import PackedGame
from doubloon_server.standing.table_settings import TableSettings

_log = logging.getLogger(__name__)


class HostedTable(RunObserver):
    """Runs a sitting of one game, and lets other threads follow it."""

    def __init__(self, table_id: int, settings: TableSettings) -> None:
        self.id = table_id
        self.game: PackedGame | None = None
        """The finished game, or None if the game has not finished."""
        self._settings = settings
        self._state = pb.TABLE_STATE_WAITING
        self._seat_tokens: dict[str, str] = {}
        """Each seat's token by the bot's name, which here is the number of its seat."""
        self._events: list[referee_pb2.Event] = []
        """The public events so far. Spectators share this list, and each keeps only its position in it."""
        self._events_read = 0
        self._changed = threading.Condition()

    @property
    def ended(self) -> bool:
        """Whether the game has finished or was stopped."""
        return self._state in (pb.TABLE_STATE_FINISHED, pb.TABLE_STATE_STOPPED)

    def play(self, endpoint: Endpoint, stop: StopToken) -> PackedGame | None:
        """Runs the sitting and returns the game, or None if it was not played to its end."""
        try:
            games = run_sitting(self._settings.sitting(), endpoint, self, stop, self._on_move).games
            return PackedGame(games[0]) if games else None
        except Exception:
            _log.exception("Table %d was stopped by an error in the referee.", self.id)
            return None

    def end(self, game: PackedGame | None) -> None:
        """Marks the table finished with `game`, or stopped if that is None, and wakes the spectators."""
        with self._changed:
            self.game = game
            self._state = pb.TABLE_STATE_STOPPED if game is None else pb.TABLE_STATE_FINISHED
            if game is not None:
                # The events take far more memory than the packed game, from which they can be rebuilt.
                self._events = []
            self._changed.notify_all()

    def notify(self, event: ProgressEvent) -> None:
        if isinstance(event, BotAwaited):
            with self._changed:
                self._seat_tokens[event.bot] = event.token
                self._changed.notify_all()

    def _on_move(self, table: Table) -> None:
        new_events, self._events_read = table.public_events(self._events_read), len(table.events)
        with self._changed:
            self._state = pb.TABLE_STATE_PLAYING
            self._events += new_events
            self._changed.notify_all()

    def seat_tokens(self) -> list[str]:
        """Returns the tokens in seat order, once they are all generated or the table has ended."""
        with self._changed:
            self._changed.wait_for(lambda: len(self._seat_tokens) == self._settings.setup.seats or self.ended)
            return [token for _, token in sorted(self._seat_tokens.items())]

    def summary(self) -> pb.TableSummary:
        """Returns the table's settings and state, with the scores and places if the game has finished."""
        with self._changed:
            return pb.TableSummary(
                id=self.id,
                state=self._state,
                setup=self._settings.setup.welcome(),
                clocks=pb.Clocks(**asdict(self._settings.clocks)),
                seeded=self._settings.seed is not None,
                scores=self.game.scores if self.game else (),
                places=self.game.places if self.game else (),
            )

    def updates(self, is_watching: Callable[[], bool]) -> Iterator[pb.WatchTableResponse]:
        """Yields the table's new public events and state, until the table ends or the spectator leaves.

        `is_watching` is checked again after `wake_spectators`. The lock is not held during a yield, so a
        spectator that does not read blocks only itself.
        """
        sent, sent_state = 0, pb.TABLE_STATE_UNSPECIFIED
        ended = False
        while not ended:
            with self._changed:
                while is_watching() and len(self._events) == sent and self._state == sent_state:
                    self._changed.wait()
                events, summary, game, ended = self._events[sent:], self.summary(), self.game, self.ended
            if not is_watching():
                return
            if game is not None:
                events = game.public_events()[sent:]
            sent, sent_state = sent + len(events), summary.state
            yield pb.WatchTableResponse(events=events, table=summary)

    def wake_spectators(self) -> None:
        """Makes each `updates` iterator check whether its spectator is still there."""
        with self._changed:
            self._changed.notify_all()
