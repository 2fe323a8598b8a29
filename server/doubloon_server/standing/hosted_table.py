"""One table of a standing referee: its sitting, and what onlookers are told of it."""

from __future__ import annotations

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
    def __init__(self, table_id: int, terms: TableSettings) -> None:
        self.id = table_id
        self.game: PackedGame | None = None
        """Set once it is finished."""
        self._terms = terms
        self._state = pb.TABLE_STATE_WAITING
        self._seat_tokens: dict[str, str] = {}
        """By the bot's name, which here is the number of its seat."""
        self._events: list[referee_pb2.Event] = []
        """The public ones. Spectators share this list, and each keeps only its place in it."""
        self._read = 0
        self._changed = threading.Condition()

    @property
    def ended(self) -> bool:
        return self._state in (pb.TABLE_STATE_FINISHED, pb.TABLE_STATE_STOPPED)

    def play(self, endpoint: Endpoint, stop: StopToken) -> PackedGame | None:
        """None if the game was not played to its end."""
        try:
            games = run_sitting(self._terms.sitting(), endpoint, self, stop, self._on_move).games
            return PackedGame(games[0]) if games else None
        except Exception:
            _log.exception("Table %d was stopped by a fault of the referee.", self.id)
            return None

    def end(self, game: PackedGame | None) -> None:
        with self._changed:
            self.game = game
            self._state = pb.TABLE_STATE_STOPPED if game is None else pb.TABLE_STATE_FINISHED
            if game is not None:
                # They take far more room than the game, which can give them again.
                self._events = []
            self._changed.notify_all()

    def notify(self, event: ProgressEvent) -> None:
        if isinstance(event, BotAwaited):
            with self._changed:
                self._seat_tokens[event.bot] = event.token
                self._changed.notify_all()

    def _on_move(self, table: Table) -> None:
        news, self._read = table.public_events(self._read), len(table.events)
        with self._changed:
            self._state = pb.TABLE_STATE_PLAYING
            self._events += news
            self._changed.notify_all()

    def seat_tokens(self) -> list[str]:
        """Waits until the sitting has drawn them."""
        with self._changed:
            self._changed.wait_for(lambda: len(self._seat_tokens) == self._terms.setup.seats or self.ended)
            return [token for _, token in sorted(self._seat_tokens.items())]

    def summary(self) -> pb.TableSummary:
        with self._changed:
            return pb.TableSummary(
                id=self.id,
                state=self._state,
                setup=self._terms.setup.welcome(),
                clocks=pb.Clocks(**asdict(self._terms.clocks)),
                seeded=self._terms.seed is not None,
                scores=self.game.scores if self.game else (),
                places=self.game.places if self.game else (),
            )

    def news(self, watching: Callable[[], bool]) -> Iterator[pb.WatchTableResponse]:
        """Until the table ends, or `watching` is found false after a `nudge`. It yields without the lock,
        so a spectator that does not read holds up only itself."""
        told, told_state = 0, pb.TABLE_STATE_UNSPECIFIED
        ended = False
        while not ended:
            with self._changed:
                while watching() and len(self._events) == told and self._state == told_state:
                    self._changed.wait()
                events, summary, game, ended = self._events[told:], self.summary(), self.game, self.ended
            if not watching():
                return
            if game is not None:
                events = game.public_events()[told:]
            told, told_state = told + len(events), summary.state
            yield pb.WatchTableResponse(events=events, table=summary)

    def nudge(self) -> None:
        with self._changed:
            self._changed.notify_all()
