"""A game in progress in a sitting, and the state of each bot's seat in it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from doubloon_rules.deals import Deal
from doubloon_rules.record import Blame
from doubloon_rules.table import Table
from doubloon_server.sitting_spec import ScheduledGame


@dataclass(eq=False)
class OpenGame:
    """A scheduled game that is being played."""

    scheduled: ScheduledGame
    deal: Deal
    table: Table
    on_move: Callable[[Table], None] | None
    seats: list[OpenSeat] = field(default_factory=list)

    def advance(self) -> None:
        """Plays the stand-in's moves, then queues the next decision for its bot, or the result for all."""
        table, game = self.table, self.table.game
        while game.legal_moves and game.turn in table.faults:
            table.apply_move(game.legal_moves[self.deal.stand_in(table.move_number, len(game.legal_moves))])
        if game.legal_moves:
            seat = self.seats[game.turn]
            seat.enqueue(seat)
        else:
            for seat in self.seats:
                seat.enqueue(seat)
        if self.on_move is not None:
            self.on_move(table)


@dataclass(eq=False, slots=True)
class OpenSeat:
    """One bot's seat in an open game, with its remaining time bank and its thinking times in seconds."""

    game: OpenGame
    number: int
    game_id: int
    """The id that the bot sees. Each bot counts its own games from 1, so an id does not reveal the table."""
    enqueue: Callable[[OpenSeat], None]
    """Tells the bot's request queue that this seat has a decision due, or that its game has ended."""
    bank: float
    decisions: int = 0
    total_time: float = 0.0
    slowest: float = 0.0
    suspected_loss: float = 0.0
    """The seconds of its moves' overruns that the bot spent waiting for a core."""
    proven_loss: float = 0.0
    """The part of `suspected_loss` that is known to be caused by other work on the machine."""

    def blame_for(self, overrun: float) -> Blame:
        """Returns who is to blame when a move overruns by more seconds than the bank holds."""
        if overrun <= self.bank + self.proven_loss:
            return Blame.MACHINE
        return Blame.UNSURE if overrun <= self.bank + self.suspected_loss else Blame.BOT
