"""Groups of commands, each with an example in its help."""

from __future__ import annotations

from collections.abc import Callable

import typer


def new_app(help_text: str, *examples: str) -> typer.Typer:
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
    group.command(epilog=_epilog(examples))(command)


def _epilog(examples: tuple[str, ...]) -> str:
    # A paragraph that begins with a backspace keeps its line breaks.
    return f"\b\nExample{'s' * (len(examples) > 1)}:\n" + "\n".join(f"  doubloon {line}" for line in examples)
