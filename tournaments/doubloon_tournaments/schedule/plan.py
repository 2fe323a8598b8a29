"""The `Schedule` class, which computes each game's seating and deal from the game's number."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from doubloon_tournaments.schedule.seatings import Seating, rotations, swaps

BotGroup = tuple[int, ...]
"""The numbers of the bots that play together at one table."""
Owners = Sequence[str | None]
"""The owner of each bot, indexed by the bot's number. None marks a bot that shares no owner with another."""


@dataclass(frozen=True)
class Schedule:
    """The games of a segment, stored as a list of tables and a number of games.

    Game i, counting from 0, is in block `i // block_size`, and the blocks go to the tables in turn. So games
    whose numbers are equal modulo `len(tables) * block_size` are at the same table, on different deals.
    """

    tables: tuple[BotGroup, ...]
    games: int
    duplicate: bool = True
    """Whether all the games of a block have the same deal."""
    seat_rule: Literal["rotations", "swaps"] = "rotations"
    """The function in `seatings` that gives the order in which a table's bots change seats."""
    shared_deals: bool = False
    """Whether every table plays the same deals, as when a course is graded. This needs `duplicate`."""

    @property
    def seats(self) -> int:
        """The number of seats at each table."""
        return len(self.tables[0])

    @property
    def bots(self) -> list[int]:
        """The numbers of the bots that play, in order."""
        return sorted({bot for table in self.tables for bot in table})

    @property
    def block_size(self) -> int:
        """The number of games in a block."""
        return 2 if self.seat_rule == "swaps" else len(self.tables[0])

    @property
    def games_per_deal(self) -> int:
        """The number of consecutive games that have the same deal at one table."""
        return self.block_size if self.duplicate else 1

    @property
    def games_per_bot(self) -> int:
        """The number of games that each bot plays. This is valid only if all bots play equally many."""
        return self.games * self.seats // len(self.bots)

    @property
    def cycle(self) -> tuple[Seating, ...]:
        """The seatings that each table cycles through, as positions in the table's tuple of bots."""
        return swaps(self.seats) if self.seat_rule == "swaps" else rotations(self.seats)

    def seating(self, game: int) -> tuple[int, ...]:
        """Returns the number of the bot in each seat of this game."""
        block_size, cycle = self.block_size, self.cycle
        block, offset = divmod(game, block_size)
        visit, table = divmod(block, len(self.tables))
        bots = self.tables[table]
        return tuple([bots[position] for position in cycle[(visit * block_size + offset) % len(cycle)]])

    def deal(self, game: int) -> int:
        """Returns the number of this game's deal, counting from 0."""
        if self.shared_deals:
            return game // (self.block_size * len(self.tables))
        return game // self.games_per_deal

    def among(self, bots: Sequence[int]) -> Self:
        """Returns the same schedule with each bot number n replaced by `bots[n]`."""
        return replace(self, tables=tuple(tuple(bots[number] for number in table) for table in self.tables))

    def to_json(self) -> str:
        """Returns the schedule in the form in which it is stored."""
        stored = {key: value for key, value in vars(self).items() if key != "shared_deals" or value}
        return json.dumps(stored, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Reads a schedule that `to_json` wrote."""
        stored = json.loads(text)
        tables = tuple(map(tuple, stored["tables"]))
        shared_deals = stored.get("shared_deals", False)
        return cls(tables, stored["games"], stored["duplicate"], stored["seat_rule"], shared_deals)
