"""`doubloon check`."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from doubloon_tournaments.cli import FAULTY, options
from doubloon_tournaments.cli.terminal import complain, counted, say, say_csv, say_json, say_table, typed

if TYPE_CHECKING:
    from doubloon_tournaments.workbench.verdict import Verdict


@options.with_terms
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
    terms: options.Terms,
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
    from doubloon_tournaments.admission import Gate
    from doubloon_tournaments.cli.commentary import Commentary
    from doubloon_tournaments.runner.pool import LocalPool
    from doubloon_tournaments.store.folder import SHELF
    from doubloon_tournaments.workbench.check import Check, assorted_setups, sandbox_for, workspace
    from doubloon_tournaments.workbench.submissions import read_candidates
    from doubloon_tournaments.workbench.verdict import table_in_words, verdicts_as_rows

    options.check_one_format(as_json, as_csv)
    conditions, commentary = terms.conditions(game), Commentary()
    one_table = seats is not None or terms.sets_rules
    setups = [conditions.at(seats)] if one_table else assorted_setups(conditions.game)
    entries = read_candidates(bots, conditions.game, terms.params, commentary)
    walls = sandbox_for(len(entries), sandbox, commentary)
    verdicts = []
    with LocalPool(jobs, commentary) as pool, workspace(out) as folder:
        tables = "".join(f"\n  {table_in_words(setup)}" for setup in setups)
        complain(f"Freezing and building {counted(len(entries), 'bot')}, to play at:{tables}")
        gate = Gate(setups[0], conditions.limits, folder.absolute() / SHELF, walls)
        with closing(Check(gate, setups[1:], seed).of_each(entries, folder, pool)) as each:
            for verdict in each:
                verdicts.append(verdict)
                # A hundred bots' logs would not fit in memory, and --out keeps them.
                verdict.log.clear()
                if len(entries) > 1:
                    complain(f"{len(verdicts)} of {len(entries)}: {verdict.bot}, {verdict.status}")
    passed = all(verdict.status == "passed" for verdict in verdicts)
    if as_json:
        say_json({"passed": passed, "bots": [verdict.as_json() for verdict in verdicts]})
    elif as_csv:
        say_csv(verdicts_as_rows(verdicts))
    else:
        _show(verdicts, kept=out is not None)
    if out is not None:
        complain(f"Each match's results are in a folder under {out}")
    if not passed:
        raise Exit(FAULTY)


def _show(verdicts: Sequence[Verdict], *, kept: bool) -> None:
    header = ("Bot", "Verdict", "Games", "Start-up", "Slowest move", "Peak memory", "Faults")
    say_table(header, map(_cells, verdicts), "<<>>>><")
    for verdict in verdicts:
        if verdict.refusal:
            _say_under(f"{verdict.bot} would not be let into a league.", verdict.trouble)
        for found in verdict.findings:
            _say_under(
                f"{verdict.bot}: {counted(found.count, f'{found.kind} fault')}, the first at {found.table}.",
                f"{found.message}\n{found.cure}",
            )
        if verdict.findings and kept:
            replay = typed(
                "doubloon", "replay", verdict.results, verdict.findings[0].game, "--seat", verdict.bot
            )
            say(f"\nTo see the first: {replay}")
        for warning in verdict.warnings:
            _say_under(f"{verdict.bot}: a warning.", warning)
    if not kept and any(verdict.findings for verdict in verdicts):
        say("\nA fault forfeits its game. To keep these games for `replay` and `logs`, add --out DIR.")


def _cells(verdict: Verdict) -> tuple[str, ...]:
    from doubloon_server.clocks import show_seconds
    from doubloon_tournaments.limits import show_size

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
    say(f"\n{heading}\n{textwrap.indent(text, '    ')}")
