"""The `doubloon judge` command, which answers questions about the rules."""

from __future__ import annotations

import io
import json
import sys
from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Exit

from doubloon_common.errors import BadInput
from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.exit_codes import FAULTY

MAX_LINE_LENGTH = 65_536


def judge(
    game: Annotated[str, Argument(metavar="GAME", help="A game that has a judge, such as skull-king.")],
    as_json: options.Json = False,
) -> None:
    """Answer rule questions: read one JSON object per line, and print one for each."""
    from doubloon_rules.registry import GAMES, game_named

    ruleset = GAMES[game_named(game)]
    if ruleset.judge is None:
        supported = ", ".join(name for name, other in GAMES.items() if other.judge)
        raise BadInput(f"{ruleset.title} has no judge. These games do: {supported}.")
    all_answered = True
    for line in _input_lines():
        try:
            answer = ruleset.judge(_parse_question(line))
        except BadInput as error:
            answer, all_answered = {"error": str(error)}, False
        print(json.dumps(answer), flush=True)
    if not all_answered:
        raise Exit(FAULTY)


def _input_lines() -> Iterator[str]:
    """Yields the non-blank lines of standard input as they arrive, since a caller may await each answer."""
    from doubloon_tournaments.files.text import UNICODE_ENCODINGS, detect_encoding

    if sys.stdin is None:
        return
    source = sys.stdin.buffer
    assert isinstance(source, io.BufferedReader)
    # Only the bytes that have arrived can be examined. Lines of binary data get an error like any bad line.
    text = io.TextIOWrapper(source, detect_encoding(source.peek(), UNICODE_ENCODINGS) or "utf-8", "replace")
    while line := text.readline(MAX_LINE_LENGTH + 1):
        # The rest of an overlong line is discarded.
        rest = line
        while len(rest) > MAX_LINE_LENGTH and not rest.endswith("\n"):
            rest = text.readline(MAX_LINE_LENGTH + 1)
        if line.strip() or len(line) > MAX_LINE_LENGTH:
            yield line


def _parse_question(line: str) -> object:
    if len(line) > MAX_LINE_LENGTH:
        raise BadInput(f"A line may have at most {MAX_LINE_LENGTH:,} characters.")
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"This line is not JSON ({str(error)[:80]}). Send one JSON object per line.") from None
