"""The bots and games that an audit examines."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.config.names import normalized_name, sanitized_name, unique_name
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.frozen import freeze
from doubloon_tournaments.launch.source import Source
from doubloon_tournaments.store import Store, StoredBot


@dataclass(frozen=True)
class GameSource:
    """A results folder or file whose games are examined."""

    path: Path
    numbers: Mapping[int, int]
    """The index in `Field.bots` of each bot, by its id in these results."""


@dataclass(frozen=True)
class Field:
    """The bots of a league, a contest or a folder of submissions, and where their code and games are."""

    bots: Sequence[StoredBot]
    bot_store: Path
    sources: Sequence[GameSource] = ()
    retired: frozenset[int] = frozenset()
    """The indices of bots that count only as opponents, such as a contest's earlier versions."""

    def may_be_paired(self, one: int, other: int) -> bool:
        """Returns whether a similarity between the bots with these indices would be worth reporting."""
        return self.retired.isdisjoint((one, other)) and are_rivals(self.bots[one], self.bots[other])


def results_field(path: Path) -> Field:
    """Returns the field of a results folder or file. Raises BadInput if there are no results at `path`."""
    with Store.open(path) as store:
        bots = store.bots()
        return Field(bots, store.bot_store, [GameSource(path, {bot.id: bot.id for bot in bots})])


@contextmanager
def submissions_field(paths: Sequence[Path]) -> Iterator[Field]:
    """Yields a field of these bots, which has no games. They are frozen in a temporary folder."""
    with TemporaryDirectory(prefix="doubloon-") as bot_store:
        bots: list[StoredBot] = []
        for number, path in enumerate(paths):
            source = Source(path, path.name if path.is_dir() else path.stem)
            bot = StoredBot(number, unique_name(sanitized_name(source.name), [bot.name for bot in bots]))
            try:
                bots.append(replace(bot, hash=freeze(source, Path(bot_store), Limits().size)))
            except BotRefused as refusal:
                bots.append(replace(bot, failure=str(refusal)))
        yield Field(bots, Path(bot_store))


def are_rivals(one: StoredBot, other: StoredBot) -> bool:
    """Returns whether two bots have different owners. All house bots belong to the organizer."""
    if one.house or other.house:
        return one.house != other.house
    return not (one.owner and other.owner and normalized_name(one.owner) == normalized_name(other.owner))
