"""The `doubloon check` command."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from doubloon_common.formatting import format_count, format_seconds, format_size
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
        int | None, Option(metavar="K", help="Use only this table size. [default: several, with variants]")
    ] = None,
    *,
    flags: options.MatchFlags,
    sandbox: Annotated[
        bool | None,
        Option(
            "--sandbox/--no-sandbox",
            help="Require the sandbox, or turn it off. [default: required for several bots]",
            show_default=False,
        ),
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Keep the games and logs in this folder.")] = None,
    jobs: options.Jobs = None,
    seed: Annotated[int, Option(metavar="N", help="Deal from this seed.")] = 1,
    as_json: options.Json = False,
    as_csv: options.Csv = False,
) -> None:
    """Check that a league would accept these bots, and that they play without a fault."""
    from doubloon_tournaments.cli.observer import TerminalObserver
    from doubloon_tournaments.entrant_tools.check import Check, choose_sandbox_for, default_setups, workspace
    from doubloon_tournaments.entrant_tools.check_result import CheckStatus, describe_setup, results_as_rows
    from doubloon_tournaments.entrant_tools.submissions import read_candidates
    from doubloon_tournaments.runner.admission import Admitter
    from doubloon_tournaments.runner.pool import LocalPool
    from doubloon_tournaments.store.folder import BOT_STORE

    options.check_one_format(as_json, as_csv)
    conditions, observer = flags.conditions(game), TerminalObserver()
    one_table = seats is not None or flags.sets_rules
    setups = [conditions.setup_for_seats(seats)] if one_table else default_setups(conditions.game)
    entries = read_candidates(bots, conditions.game, flags.params, observer)
    chosen_sandbox = choose_sandbox_for(len(entries), sandbox, observer)
    results = []
    with LocalPool(jobs, observer) as pool, workspace(out) as folder:
        tables = "".join(f"\n  {describe_setup(setup)}" for setup in setups)
        print_stderr(f"Freezing and building {format_count(len(entries), 'bot')}, to play at:{tables}")
        admitter = Admitter(setups[0], conditions.limits, folder.absolute() / BOT_STORE, chosen_sandbox)
        with closing(Check(admitter, setups[1:], seed).run_all(entries, folder, pool)) as checked:
            for result in checked:
                results.append(result)
                # The logs of a hundred bots would not fit in memory, and --out keeps them on disk.
                result.log.clear()
                if len(entries) > 1:
                    print_stderr(f"{len(results)} of {len(entries)}: {result.bot}, {result.status}")
    passed = all(result.status == CheckStatus.PASSED for result in results)
    if as_json:
        print_json({"passed": passed, "bots": [result.as_json() for result in results]})
    elif as_csv:
        print_csv(results_as_rows(results))
    else:
        _print_results(results, games_kept=out is not None)
    if out is not None:
        print_stderr(f"Each match's results are in a folder under {out}")
    if not passed:
        raise Exit(FAULTY)


def _print_results(results: Sequence[CheckResult], *, games_kept: bool) -> None:
    header = ("Bot", "Verdict", "Games", "Start-up", "Slowest move", "Peak memory", "Faults")
    print_table(header, map(_table_row, results), "<<>>>><")
    for result in results:
        if result.refusal:
            _print_section(f"{result.bot} would be refused by a league.", result.failure_details)
        for finding in result.findings:
            faults = format_count(finding.count, f"{finding.kind} fault")
            heading = f"{result.bot}: {faults}, the first at {finding.table}."
            _print_section(heading, f"{finding.message}\n{finding.cure}")
        if result.findings and games_kept:
            game_id = result.findings[0].game
            replay = shell_command("doubloon", "replay", result.results, game_id, "--seat", result.bot)
            print_text(f"\nTo see the first: {replay}")
        for warning in result.warnings:
            _print_section(f"Warning for {result.bot}:", warning)
    if not games_kept and any(result.findings for result in results):
        print_text("\nA fault forfeits its game. To keep these games for `replay` and `logs`, add --out DIR.")


def _table_row(result: CheckResult) -> tuple[str, ...]:
    times = result.startup_seconds, result.slowest_seconds
    return (
        result.bot,
        result.status,
        str(result.games or ""),
        *("" if seconds is None else format_seconds(seconds) for seconds in times),
        format_size(result.peak_memory) if result.peak_memory else "",
        ", ".join(f"{count} {kind}" for kind, count in result.faults.items()),
    )


def _print_section(heading: str, text: str) -> None:
    print_text(f"\n{heading}\n{textwrap.indent(text, '    ')}")
