"""A game in progress in a sitting, and each bot's place and clock in it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from doubloon_rules.deals import Deal
from doubloon_rules.table import Table
from doubloon_server.sitting_spec import ScheduledGame


@dataclass(eq=False)
class OpenGame:
    id: int
    """As the bots know it."""
    fixture: ScheduledGame
    deal: Deal
    table: Table
    on_move: Callable[[Table], None] | None
    seats: list[OpenSeat] = field(default_factory=list)

    def move_on(self) -> None:
        """Play the stand-in's moves, then hand the next request, or the game's end, to whom it concerns."""
        table, game = self.table, self.table.game
        while game.legal_moves and game.turn in table.faults:
            table.answer(game.legal_moves[self.deal.stand_in(table.move_number, len(game.legal_moves))])
        if game.legal_moves:
            seat = self.seats[game.turn]
            seat.call(seat)
        else:
            for seat in self.seats:
                seat.call(seat)
        if self.on_move is not None:
            self.on_move(table)


@dataclass(eq=False, slots=True)
class OpenSeat:
    game: OpenGame
    number: int
    call: Callable[[OpenSeat], None]
    """Tells its chair that a decision is due, or that the game has ended."""
    bank: float
    decisions: int = 0
    thought: float = 0.0
    slowest: float = 0.0
