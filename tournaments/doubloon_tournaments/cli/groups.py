"""Builds Typer command groups whose help ends with examples."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import typer
from typer.core import TyperArgument, TyperCommand


class _Command(TyperCommand):
    """A command that shows its arguments as the docs do.

    Some versions of Typer add braces and Python types.
    """

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [param for param in self.params if isinstance(param, TyperArgument)]
        return [*(f"{arg.metavar}" if arg.required else f"[{arg.metavar}]" for arg in arguments), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for param in self.get_params(ctx):
            if isinstance(param, TyperArgument):
                sections.setdefault("Arguments", []).append((f"{param.metavar}", param.help or ""))
            elif row := param.get_help_record(ctx):
                sections.setdefault("Options", []).append(row)
        for title, rows in sorted(sections.items()):
            with formatter.section(title):
                formatter.write_dl(rows)


def new_app(help_text: str, *examples: str) -> typer.Typer:
    """Returns an empty command group. Each example is a command line without the leading `doubloon`."""
    return typer.Typer(
        help=help_text,
        epilog=_epilog(examples),
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def register(group: typer.Typer, command: Callable[..., None], *examples: str) -> None:
    """Adds a command to a group. Its help shows the function's docstring, and then the examples."""
    # By default, Typer truncates a summary that does not fit on one line.
    summary = (inspect.getdoc(command) or "").partition("\n\n")[0]
    # A function whose command is a Python keyword, such as `import`, has an underscore at its end.
    group.command(command.__name__.rstrip("_"), cls=_Command, short_help=summary, epilog=_epilog(examples))(
        command
    )


def keep_only_command(group: typer.Typer, name: str) -> None:
    """If the group has a command of this name, removes the others, which Typer is slow to build."""
    if commands := [command for command in group.registered_commands if command.name == name]:
        group.registered_commands, group.registered_groups = commands, []


def _epilog(examples: tuple[str, ...]) -> str:
    # A paragraph that begins with a backspace keeps its line breaks.
    return f"\b\nExample{'s' * (len(examples) > 1)}:\n" + "\n".join(f"  doubloon {line}" for line in examples)
