"""The `doubloon report` command."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Option

from doubloon_common.formatting import format_count
from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.terminal import print_json, print_text
from doubloon_tournaments.report import DEFAULT_REPLAYS


def report(
    folder: options.Folder,
    out: Annotated[
        Path | None, Option(metavar="FOLDER", help="Where to write it. [default: DIR/report]")
    ] = None,
    replays: Annotated[int, Option(metavar="N", help="How many replays to include.")] = DEFAULT_REPLAYS,
    as_json: options.Json = False,
) -> None:
    """Write a static site with the standings, charts and a replay viewer."""
    from doubloon_tournaments.report.site import write_report
    from doubloon_tournaments.store import Store

    with Store.open(folder) as store:
        written = write_report(store, out, replays)
    if as_json:
        fields = vars(written).items()
        print_json({key: str(value) if isinstance(value, Path) else value for key, value in fields})
        return
    hint = " (--replays gives more)" if replays == written.replays < written.games else ""
    replay_count = format_count(written.replays, "replay")
    print_text(f"Wrote a report of {format_count(written.games, 'game')}, with {replay_count}{hint}.")
    if not written.finished:
        print_text("The run is unfinished, so the report omits the secret, the download and deals in play.")
    print_text(f"Open {written.index.absolute().as_uri()}")
