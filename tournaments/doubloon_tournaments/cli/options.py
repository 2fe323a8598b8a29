"""The arguments and flags that several commands share."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from doubloon_common.errors import BadInput

if TYPE_CHECKING:
    from doubloon_tournaments.config.conditions import Conditions


def _read_game(context: Context, text: str) -> str:
    """Returns the game's canonical name, or raises BadInput.

    This callback runs before Typer checks for missing arguments. Otherwise, a user who left out the game
    would be told that the last argument is missing.
    """
    from doubloon_rules.registry import game_named

    try:
        return game_named(text)
    except BadInput as error:
        raise BadInput(f"{error}\nThe game comes first: {context.command_path} GAME ...") from None


Game = Annotated[str, Argument(metavar="GAME", help="Such as skull-king or skull.", callback=_read_game)]
Folder = Annotated[Path, Argument(metavar="DIR", help="A results folder.")]

Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Csv = Annotated[bool, Option("--csv", help="Print the result as CSV.")]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The results folder. [default: under doubloon-results/]")
]
Jobs = Annotated[int | None, Option(metavar="N", help="Sittings to run in parallel. [default: one per core]")]
Seed = Annotated[int | None, Option(metavar="N", help="For practice, deal from this seed, not a new secret.")]
Seats = Annotated[
    int | None, Option(metavar="K", help="Seats at the table. [default: 4, if the game allows]")
]
Against = Annotated[
    list[str] | None,
    Option(
        metavar="BOT",
        help="A bot for another seat. Repeatable; the last fills the rest. [default: heuristic]",
    ),
]
Rule = Annotated[list[str] | None, Option(metavar="KEY=VALUE", help="A rule, as in loot=true. Repeatable.")]
Param = Annotated[
    list[str] | None, Option(metavar="NAME.KEY=VALUE", help="A parameter for one bot. Repeatable.")
]
MoveTime = Annotated[str | None, Option(metavar="TIME", help="Time for each move. [default: 100ms]")]
TimeBank = Annotated[str | None, Option(metavar="TIME", help="Extra time for each game. [default: 5s]")]
StartupTime = Annotated[str | None, Option(metavar="TIME", help="Time for a bot to start. [default: 30s]")]
Like = Annotated[
    str | None, Option(metavar="FILE|URL", help="Take the seats, rules and limits of a league or contest.")
]
Listen = Annotated[str, Option(metavar="HOST:PORT", help="Where to listen. Port 0 picks a free port.")]
Reason = Annotated[str, Option(metavar="TEXT", help="The reason, which is published with the standings.")]
Sandbox = Annotated[bool, Option("--sandbox", help="Freeze, build and sandbox the bots as a league does.")]
ShowOutput = Annotated[bool, Option("--show-output", help="Show what the bots print, as they print it.")]


def check_one_format(as_json: bool, as_csv: bool) -> None:
    """Raises BadInput if both `--json` and `--csv` were given."""

    if as_json and as_csv:
        raise BadInput("Choose one of --json and --csv.")


@dataclass(frozen=True)
class MatchFlags:
    """The flags that take the place of a league file. `with_match_flags` adds them all to a command."""

    param: Param = None
    rule: Rule = None
    move_time: MoveTime = None
    time_bank: TimeBank = None
    startup_time: StartupTime = None
    like: Like = None

    @property
    def params(self) -> Sequence[str]:
        """The values of `--param`."""
        return self.param or ()

    @property
    def sets_rules(self) -> bool:
        """Whether any flag chooses the rules."""
        return bool(self.like or self.rule)

    @property
    def sets_clocks(self) -> bool:
        """Whether any flag sets the move time or the time bank."""
        return any(flag is not None for flag in (self.move_time, self.time_bank, self.like))

    def conditions(self, game: str) -> Conditions:
        """Returns the conditions from `--like`, or else the defaults, overridden by the other flags."""
        from doubloon_tournaments.cli.like import conditions_like
        from doubloon_tournaments.config.conditions import Conditions

        base = Conditions(game) if self.like is None else conditions_like(self.like, game)
        limits = base.limits
        for key in "move_time", "time_bank", "startup_time":
            if (value := getattr(self, key)) is not None:
                limits = limits.with_limit(key, value, f"--{key.replace('_', '-')}")
        return replace(base, limits=limits).with_rules(self.rule or ())


def with_match_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Decorates a command that has a `flags: MatchFlags` parameter, so that each field becomes a flag.

    Typer has no groups of options, so this gives it a signature with the fields in place of `flags`.
    """
    own, shared = (inspect.signature(source, eval_str=True).parameters for source in (command, MatchFlags))
    parameters = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for name in own
        for parameter in (shared.values() if name == "flags" else [own[name]])
    ]

    @wraps(command)
    def wrapper(**arguments: Any) -> None:
        flags = MatchFlags(**{name: arguments.pop(name) for name in shared})
        command(flags=flags, **arguments)

    vars(wrapper)["__signature__"] = inspect.Signature(parameters)
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper
