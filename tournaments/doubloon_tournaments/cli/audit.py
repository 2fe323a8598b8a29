"""The `doubloon audit` command."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit

from doubloon_common.errors import BadInput
from doubloon_common.formatting import format_count
from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.exit_codes import FAULTY
from doubloon_tournaments.cli.terminal import print_json, print_stderr, print_text, shell_command

if TYPE_CHECKING:
    from doubloon_tournaments.audit.field import Field
    from doubloon_tournaments.audit.findings import Audit


def audit(
    folder: Annotated[
        Path,
        Argument(metavar="DIR", help="A results folder, a contest's folder, or a folder of submissions."),
    ],
    as_json: options.Json = False,
) -> None:
    """Look for copied code and collusion, for a person to judge."""
    from doubloon_tournaments.audit.run import run_audit

    with _open_field(folder) as field:
        result = run_audit(field)
    if as_json:
        print_json(result.as_json())
    else:
        _print_audit(result)
    if result.findings:
        raise Exit(FAULTY)


@contextmanager
def _open_field(folder: Path) -> Iterator[Field]:
    from doubloon_tournaments.audit.field import results_field, submissions_field
    from doubloon_tournaments.contest.audit_field import contest_field
    from doubloon_tournaments.contest.folder import Contest
    from doubloon_tournaments.entrant_tools.submissions import submissions_in
    from doubloon_tournaments.schedule import MAX_BOTS
    from doubloon_tournaments.store.folder import has_contest, has_results, no_results_message

    if has_contest(folder):
        yield contest_field(Contest(folder))
    elif has_results(folder) or folder.is_file():
        yield results_field(folder)
    else:
        paths = [Path(path) for path in submissions_in(str(folder))]
        if len(paths) > MAX_BOTS:
            raise BadInput(f"{folder} holds {len(paths):,} bots. Audit at most {MAX_BOTS} at a time.")
        with submissions_field(paths) as field:
            if sum(bot.hash is not None for bot in field.bots) < 2:
                advice = "To compare code alone, give a folder that holds two or more bots."
                raise BadInput(f"{no_results_message(folder)} {advice}")
            yield field


def _print_audit(result: Audit) -> None:
    for finding in result.findings:
        print_text(f"{finding.kind}: {', '.join(finding.bots)}")
        lines = textwrap.wrap(finding.evidence, 96, break_on_hyphens=False, break_long_words=False)
        if finding.games:
            lines.append(f"Games to look at: {', '.join(map(str, finding.games))}")
            lines.append(shell_command("doubloon", "replay", finding.results, finding.games[0]))
        print_text("".join(f"    {line}\n" for line in lines))
    examined = f"among {format_count(result.bots, 'bot')} and {format_count(result.games, 'game')}"
    if result.findings:
        print_text(
            f"{format_count(len(result.findings), 'finding')} {examined}. A finding is a lead, not proof."
        )
    else:
        print_text(f"Nothing was found {examined}.")
    for note in result.notes:
        print_stderr(note)
