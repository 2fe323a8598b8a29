"""The arguments and flags that several commands share."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

if TYPE_CHECKING:
    from doubloon_tournaments.config.conditions import Conditions


def _read_game(context: Context, spelt: str) -> str:
    """Runs before the later arguments are missed, which would blame the last of them for a game left out."""
    from doubloon_common.errors import BadInput
    from doubloon_rules.registry import game_named

    try:
        return game_named(spelt)
    except BadInput as error:
        raise BadInput(f"{error}\nThe game comes first: {context.command_path} GAME ...") from None


Game = Annotated[str, Argument(metavar="GAME", help="Such as skull-king or skull.", callback=_read_game)]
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
    from doubloon_common.errors import BadInput

    if as_json and as_csv:
        raise BadInput("Choose one of --json and --csv.")


@dataclass(frozen=True)
class MatchFlags:
    """The flags that stand in for a league file. A command takes them all through `with_terms`."""

    param: Param = None
    rule: Rule = None
    move_time: MoveTime = None
    time_bank: TimeBank = None
    startup_time: StartupTime = None
    like: Like = None

    @property
    def params(self) -> Sequence[str]:
        return self.param or ()

    @property
    def sets_rules(self) -> bool:
        return bool(self.like or self.rule)

    @property
    def sets_clocks(self) -> bool:
        return any(flag is not None for flag in (self.move_time, self.time_bank, self.like))

    def conditions(self, game: str) -> Conditions:
        """What `--like` gives, or else the defaults, with the other flags laid over it."""
        from doubloon_rules.registry import game_named
        from doubloon_tournaments.cli.like import conditions_like
        from doubloon_tournaments.config.conditions import Conditions

        game = game_named(game)
        found = Conditions(game) if self.like is None else conditions_like(self.like, game)
        limits = found.limits
        for key in "move_time", "time_bank", "startup_time":
            if (written := getattr(self, key)) is not None:
                limits = limits.changed(key, written, f"--{key.replace('_', '-')}")
        return replace(found, limits=limits).with_rules(self.rule or ())


def with_match_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer, which has no groups of flags, the fields of `Terms` where the command has `terms`."""
    own, shared = (inspect.signature(source, eval_str=True).parameters for source in (command, MatchFlags))
    shown = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for name in own
        for parameter in (shared.values() if name == "flags" else [own[name]])
    ]

    @wraps(command)
    def gathered(**given: Any) -> None:
        flags = MatchFlags(**{name: given.pop(name) for name in shared})
        command(flags=flags, **given)

    vars(gathered)["__signature__"] = inspect.Signature(shown)
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
    return gathered
