"""`doubloon judge`."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Exit

from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.exit_codes import FAULTY

LONGEST_LINE = 65_536


def judge(
    game: Annotated[str, Argument(metavar="GAME", help="A game that has a judge, such as skull-king.")],
    as_json: options.Json = False,
) -> None:
    """Answer rule questions: a JSON line in, a JSON line out."""
    from doubloon_common.errors import BadInput
    from doubloon_rules.registry import GAMES, game_named

    ruleset = GAMES[game_named(game)]
    if ruleset.judge is None:
        judged = ", ".join(name for name, other in GAMES.items() if other.judge)
        raise BadInput(f"{ruleset.title} has no judge. These games do: {judged}.")
    all_good = True
    for line in _lines():
        try:
            answer = ruleset.judge(_question(line))
        except BadInput as error:
            answer, all_good = {"error": str(error)}, False
        print(json.dumps(answer), flush=True)
    if not all_good:
        raise Exit(FAULTY)


def _lines() -> Iterator[str]:
    """Read as they come, since a simulator may wait for each answer. Blank lines ask nothing."""
    import io

    from doubloon_tournaments.files.text import stream_encoding

    if sys.stdin is None:
        return
    source = sys.stdin.buffer
    assert isinstance(source, io.BufferedReader)
    text = io.TextIOWrapper(source, stream_encoding(source.peek(4)), errors="replace")
    while line := text.readline(LONGEST_LINE + 1):
        rest = line
        while len(rest) > LONGEST_LINE and not rest.endswith("\n"):
            rest = text.readline(LONGEST_LINE + 1)
        if line.strip() or len(line) > LONGEST_LINE:
            yield line


def _question(line: str) -> object:
    from doubloon_common.errors import BadInput

    if len(line) > LONGEST_LINE:
        raise BadInput(f"A line holds at most {LONGEST_LINE:,} characters.")
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"This line is not JSON ({str(error)[:80]}). Send one JSON object a line.") from None
