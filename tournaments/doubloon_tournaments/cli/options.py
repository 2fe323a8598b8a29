"""The arguments and flags that several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from doubloon_tournaments.conditions import Conditions

Game = Annotated[str, Argument(metavar="GAME", help="Such as skull-king or skull.")]
Folder = Annotated[Path, Argument(metavar="DIR", help="A results folder.")]

Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Csv = Annotated[bool, Option("--csv", help="Print the result as CSV.")]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The results folder. [default: under doubloon-results/]")
]
Jobs = Annotated[
    int | None, Option(metavar="N", help="Sittings to hold side by side. [default: one for each core]")
]
Seed = Annotated[
    int | None, Option(metavar="N", help="Deal from this seed, for practice, not from a fresh secret.")
]
Rule = Annotated[
    list[str] | None, Option(metavar="KEY=VALUE", help="A variant, such as kraken=true. Repeatable.")
]
Param = Annotated[
    list[str] | None, Option(metavar="NAME.KEY=VALUE", help="A parameter for one bot. Repeatable.")
]
MoveTime = Annotated[str | None, Option(metavar="TIME", help="Time for each move. [default: 100ms]")]
TimeBank = Annotated[str | None, Option(metavar="TIME", help="Extra time for each game. [default: 5s]")]
StartupTime = Annotated[str | None, Option(metavar="TIME", help="Time for a bot to start. [default: 30s]")]
Like = Annotated[
    str | None, Option(metavar="FILE|URL", help="Take the seats, rules and limits of a league or contest.")
]
Sandbox = Annotated[bool, Option("--sandbox", help="Freeze, build and sandbox the bots as a league does.")]
ShowOutput = Annotated[bool, Option("--show-output", help="Show what the bots print, as they print it.")]


def check_one_format(as_json: bool, as_csv: bool) -> None:
    from doubloon_rules.errors import BadInput

    if as_json and as_csv:
        raise BadInput("Choose one of --json and --csv.")


def conditions(
    game: str,
    like: str | None,
    rules: list[str] | None,
    move_time: str | None,
    time_bank: str | None,
    startup_time: str | None,
) -> Conditions:
    """What `--like` gives, or else the defaults, with the other flags laid over it."""
    from dataclasses import replace

    from doubloon_rules.games import GAMES, game_named
    from doubloon_rules.settings import read_rules
    from doubloon_tournaments.conditions import Conditions, conditions_like

    game = game_named(game)
    found = Conditions(game) if like is None else conditions_like(like, game)
    limits = found.limits
    for key, value in ("move_time", move_time), ("time_bank", time_bank), ("startup_time", startup_time):
        if value is not None:
            limits = limits.changed(key, value, f"--{key.replace('_', '-')}")
    laid_over = read_rules(GAMES[game].game._rules_type, found.rules, rules or ())
    return replace(found, rules=vars(laid_over), limits=limits)
