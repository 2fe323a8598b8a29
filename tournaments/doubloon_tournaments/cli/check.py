"""`doubloon check`."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from doubloon_common.formatting import counted
from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.exit_codes import FAULTY
from doubloon_tournaments.cli.terminal import (
    print_csv,
    print_json,
    print_stderr,
    print_table,
    print_text,
    shell_command,
)

if TYPE_CHECKING:
    from doubloon_tournaments.entrant_tools.check_result import CheckResult


@options.with_match_flags
def check(
    game: options.Game,
    bots: Annotated[
        list[str],
        Argument(metavar="BOT...", help="A .py file, a folder or a zip; or one folder of submissions."),
    ],
    seats: Annotated[
        int | None, Option(metavar="K", help="Check at this table only. [default: several, with variants]")
    ] = None,
    *,
    flags: options.MatchFlags,
    sandbox: Annotated[
        bool | None,
        Option(
            "--sandbox/--no-sandbox",
            help="Insist on the sandbox, or do without. [default: insist for several bots]",
            show_default=False,
        ),
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Keep the games and logs in this folder.")] = None,
    jobs: options.Jobs = None,
    seed: Annotated[int, Option(metavar="N", help="Deal from this seed.")] = 1,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Find out whether a league would accept these bots, and whether they play without a fault."""
    from doubloon_tournaments.cli.observer import TerminalObserver
    from doubloon_tournaments.entrant_tools.check import Check, assorted_setups, sandbox_for, workspace
    from doubloon_tournaments.entrant_tools.check_result import CheckStatus, table_in_words, verdicts_as_rows
    from doubloon_tournaments.entrant_tools.submissions import read_candidates
    from doubloon_tournaments.runner.admission import Admitter
    from doubloon_tournaments.runner.pool import LocalPool
    from doubloon_tournaments.store.folder import BOT_STORE

    options.check_one_format(as_json, as_csv)
    conditions, observer = flags.conditions(game), TerminalObserver()
    one_table = seats is not None or flags.sets_rules
    setups = [conditions.at(seats)] if one_table else assorted_setups(conditions.game)
    entries = read_candidates(bots, conditions.game, flags.params, observer)
    walls = sandbox_for(len(entries), sandbox, observer)
    verdicts = []
    with LocalPool(jobs, observer) as pool, workspace(out) as folder:
        tables = "".join(f"\n  {table_in_words(setup)}" for setup in setups)
        print_stderr(f"Freezing and building {counted(len(entries), 'bot')}, to play at:{tables}")
        admitter = Admitter(setups[0], conditions.limits, folder.absolute() / BOT_STORE, walls)
        with closing(Check(admitter, setups[1:], seed).of_each(entries, folder, pool)) as each:
            for verdict in each:
                verdicts.append(verdict)
                # A hundred bots' logs would not fit in memory, and --out keeps them.
                verdict.log.clear()
                if len(entries) > 1:
                    print_stderr(f"{len(verdicts)} of {len(entries)}: {verdict.bot}, {verdict.status}")
    passed = all(verdict.status == CheckStatus.PASSED for verdict in verdicts)
    if as_json:
        print_json({"passed": passed, "bots": [verdict.as_json() for verdict in verdicts]})
    elif as_csv:
        print_csv(verdicts_as_rows(verdicts))
    else:
        _show(verdicts, kept=out is not None)
    if out is not None:
        print_stderr(f"Each match's results are in a folder under {out}")
    if not passed:
        raise Exit(FAULTY)


def _show(verdicts: Sequence[CheckResult], *, kept: bool) -> None:
    header = ("Bot", "Verdict", "Games", "Start-up", "Slowest move", "Peak memory", "Faults")
    print_table(header, map(_cells, verdicts), "<<>>>><")
    for verdict in verdicts:
        if verdict.refusal:
            _say_under(f"{verdict.bot} would not be let into a league.", verdict.failure_details)
        for found in verdict.findings:
            _say_under(
                f"{verdict.bot}: {counted(found.count, f'{found.kind} fault')}, the first at {found.table}.",
                f"{found.message}\n{found.cure}",
            )
        if verdict.findings and kept:
            replay = shell_command(
                "doubloon", "replay", verdict.results, verdict.findings[0].game, "--seat", verdict.bot
            )
            print_text(f"\nTo see the first: {replay}")
        for warning in verdict.warnings:
            _say_under(f"{verdict.bot}: a warning.", warning)
    if not kept and any(verdict.findings for verdict in verdicts):
        print_text("\nA fault forfeits its game. To keep these games for `replay` and `logs`, add --out DIR.")


def _cells(verdict: CheckResult) -> tuple[str, ...]:
    from doubloon_common.formatting import show_seconds, show_size

    times = verdict.startup_seconds, verdict.slowest_seconds
    return (
        verdict.bot,
        verdict.status,
        str(verdict.games or ""),
        *("" if seconds is None else show_seconds(seconds) for seconds in times),
        show_size(verdict.peak_memory) if verdict.peak_memory else "",
        ", ".join(f"{count} {kind}" for kind, count in verdict.faults.items()),
    )


def _say_under(heading: str, text: str) -> None:
    print_text(f"\n{heading}\n{textwrap.indent(text, '    ')}")
