"""Reads the results of a field's games into arrays."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from doubloon_common.errors import BadInput
from doubloon_rules.record import Blame, Record
from doubloon_rules.registry import Setup
from doubloon_tournaments.audit.field import Field
from doubloon_tournaments.audit.findings import MAX_GAMES_LISTED
from doubloon_tournaments.audit.game_traits import GameTraits
from doubloon_tournaments.audit.registry import GAME_TRAITS
from doubloon_tournaments.ratings.pairings import Floats, Ints
from doubloon_tournaments.store import Store
from doubloon_tournaments.store.games import EVERY_GAME
from doubloon_tournaments.store.packing import unpack_tally


@dataclass(frozen=True)
class Games:
    """Each array has a row for each game. Those about seats have a column for each seat."""

    field: Field
    setup: Setup
    source: Ints
    """The index in `field.sources` of the results that hold the game."""
    id: Ints
    block: Ints
    """A number from 0 that is the same for games on one deal, which are not independent."""
    bot: Ints
    """The index in the field of each seat's bot, or `len(field.bots)` if the bot did not cause the result."""
    faulted: NDArray[np.bool_]
    score: Floats
    setbacks: dict[str, Floats]
    """Each of the game's `GameTraits.setbacks`, for each seat."""

    @property
    def traits(self) -> GameTraits:
        """What an audit needs to know about the game that was played."""
        return GAME_TRAITS[self.setup.game]

    def with_bot(self, bot: int) -> NDArray[np.bool_]:
        """Returns whether the bot played in each game."""
        return np.asarray((self.bot == bot).any(axis=1))

    def examples(self, rows: Ints) -> tuple[Path | None, tuple[int, ...]]:
        """Returns the results that hold the first of these games, and the ids of a few that they hold."""
        if not len(rows):
            return None, ()
        source = self.source[rows[0]]
        ids = self.id[rows[self.source[rows] == source]][:MAX_GAMES_LISTED]
        return self.field.sources[source].path, tuple(ids.tolist())

    def records(self, rows: Iterable[int]) -> Iterator[tuple[int, Record]]:
        """Yields each of these rows, in ascending order, with its game's record."""
        for source, its_rows in groupby(sorted(rows), lambda row: int(self.source[row])):
            with Store.open(self.field.sources[source].path) as store:
                for row in its_rows:
                    yield row, store.games.record(int(self.id[row]))


def read_games(field: Field) -> Games | None:
    """Returns the games of all the field's sources, or None if there are none."""
    keys: list[tuple[int, int, int]] = []
    seats: list[tuple[int, ...]] = []
    for index, source in enumerate(field.sources):
        with Store.open(source.path) as store, store.reading():
            setup = store.competition.setup
            numbers = {bot.name: source.numbers[bot.id] for bot in store.bots()}
            setbacks, columns = GAME_TRAITS[setup.game].setbacks, len(setup.ruleset.tally_columns)
            tallies = iter(store.games.columns(["tally"], EVERY_GAME) if setbacks else ())
            for game in store.games.read():
                if len(game.seats) != setup.seats:
                    raise damaged_error(source.path, game.id)
                keys.append((index, game.id, game.deal))
                for seat in game.seats:
                    is_excused = not seat.decisions or (seat.fault and seat.fault.blame is Blame.MACHINE)
                    bot = len(field.bots) if is_excused else numbers[seat.bot]
                    tally = unpack_tally(next(tallies)[0], columns) if setbacks else ()
                    counts = [count(tally) for count in setbacks.values()]
                    seats.append((bot, seat.fault is not None, seat.score, *counts))
    if not keys:
        return None
    sources, ids, deals = np.array(keys).T
    bots, faulted, score, *others = np.array(seats).T.reshape(-1, len(keys), setup.seats)
    blocks = np.unique(sources * (deals.max() + 1) + deals, return_inverse=True)[1]
    named = {name: values.astype(float) for name, values in zip(setbacks, others, strict=True)}
    return Games(field, setup, sources, ids, blocks, bots, faulted > 0, score.astype(float), named)


def damaged_error(results: Path, game: int) -> BadInput:
    """Returns the error for a stored game that cannot be read."""
    return BadInput(f"Game {game} in {results} is damaged. Restore the results from a copy.")
