"""The `doubloon rate` command, which computes ratings from a CSV file of results."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.terminal import print_csv, print_json, print_table, print_text

_FIELDS = ("rank", "bot", "status", "elo", "elo_low", "elo_high", "apart_from_next")


def rate(
    file: Annotated[
        Path, Argument(metavar="FILE.csv", help="Columns a,b,score_a, or what `games --csv` writes.")
    ],
    prior: Annotated[float, Option(metavar="X", help="Virtual draws for each bot.")] = 1.0,
    as_csv: options.Csv = False,
    as_json: options.Json = False,
) -> None:
    """Compute Elo ratings from a CSV file of results."""
    from doubloon_tournaments.cli.tables import print_close_neighbours, rating_cells
    from doubloon_tournaments.ratings import rate_file
    from doubloon_tournaments.results.standings import StandingsRow, ranked

    options.check_one_format(as_json, as_csv)
    names, pairings, ratings = rate_file(file, prior)
    rows = ranked([StandingsRow(None, name) for name in names], pairings, ratings)
    if as_json:
        fields = (*_FIELDS, "head_to_head")
        print_json({"standings": [{key: getattr(row, key) for key in fields} for row in rows]})
    elif as_csv:
        print_csv([_FIELDS, *([getattr(row, key) for key in _FIELDS] for row in rows)])
    else:
        print_table(("Rank", "Bot", "Elo", "95% interval"), map(rating_cells, rows), "><>>")
        print_text()
        print_close_neighbours(rows)
