"""A schedule: a list of tables, and the arithmetic that turns a game's number into its seating."""

import json
from dataclasses import dataclass
from typing import Literal, Self

from doubloon_tournaments.schedule.seatings import Seating, rotations, swaps

BotGroup = tuple[int, ...]


@dataclass(frozen=True)
class Schedule:
    """Game i, counting from 0, is in block `i // block_size`, and the tables take the blocks in turn.

    So games whose numbers agree modulo `len(tables) * block_size` are at one table, on different deals.
    """

    tables: tuple[BotGroup, ...]
    games: int
    duplicate: bool = True
    seat_rule: Literal["rotations", "swaps"] = "rotations"

    @property
    def seats(self) -> int:
        return len(self.tables[0])

    @property
    def block_size(self) -> int:
        return 2 if self.seat_rule == "swaps" else len(self.tables[0])

    @property
    def games_per_bot(self) -> int:
        """In a round-robin, where all play equally many."""
        return self.games * self.seats // len({bot for table in self.tables for bot in table})

    @property
    def cycle(self) -> tuple[Seating, ...]:
        """The seatings that each table goes through, as positions in that table."""
        return swaps(self.seats) if self.seat_rule == "swaps" else rotations(self.seats)

    def seating(self, game: int) -> tuple[int, ...]:
        """The bot at each seat."""
        block_size, cycle = self.block_size, self.cycle
        block, within = divmod(game, block_size)
        visit, table = divmod(block, len(self.tables))
        bots = self.tables[table]
        return tuple([bots[position] for position in cycle[(visit * block_size + within) % len(cycle)]])

    def deal(self, game: int) -> int:
        """The number of the game's deal, from 0."""
        return game // self.block_size if self.duplicate else game

    def to_json(self) -> str:
        return json.dumps(vars(self), separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = json.loads(text)
        tables = tuple(tuple(table) for table in stored["tables"])
        return cls(tables, stored["games"], stored["duplicate"], stored["seat_rule"])
