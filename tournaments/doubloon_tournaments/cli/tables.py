"""Prints standings, and the notes that go with them, for the terminal."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from doubloon_common.formatting import format_count
from doubloon_tournaments.cli.terminal import print_csv, print_json, print_table, print_text
from doubloon_tournaments.results.commitments import Commitment
from doubloon_tournaments.results.export import standings_as_rows
from doubloon_tournaments.results.standings import BotStatus, Standings, StandingsRow
from doubloon_tournaments.store import Amendment, StoredGame


def print_standings(standings: Standings, *, as_json: bool = False, as_csv: bool = False) -> None:
    """Prints the standings as JSON, as CSV, or as a table with notes."""
    if as_json:
        print_json(standings.as_json())
    elif as_csv:
        print_csv(standings_as_rows(standings.rows))
    else:
        _print_standings_text(standings)


def _print_standings_text(standings: Standings) -> None:
    games = format_count(standings.games, "game")
    if not standings.finished:
        games = f"unfinished, {standings.games:,} of {format_count(standings.planned_games, 'game')}"
    practice = f" (practice, seed {standings.commitments[0].seed})" if standings.practice else ""
    print_text(f"{standings.name}: {games} at {standings.seats} seats{practice}\n")
    if standings.rows:
        _print_rows(standings)
        print_text()
        if any(row.elo is not None and None in (row.elo_low, row.elo_high) for row in standings.rows):
            print_text("An open end of an interval means that the games set no limit on that side.")
        print_close_neighbours(standings.rows)
    _print_stages(standings)
    for row in standings.rows:
        if row.status == BotStatus.FAILED:
            print_text(f"{row.bot} failed: {row.reason}")
    if standings.anchor:
        print_text(f"{standings.anchor} is the anchor, at 1500.")
    for note in standings.replays.notes:
        print_text(note)
    for amendment in standings.amendments:
        print_amendments([amendment])
        _print_before_and_now(amendment, standings.rows)
    if standings.kind == "league":
        print_commitments(standings.commitments)


def _print_rows(standings: Standings) -> None:
    extra = ["Ranks", "First"] if standings.kind == "league" else []
    extra += ["Stage"] if len(standings.stages) > 1 else []
    header = ("Rank", "Bot", "Elo", "95% interval", *extra, "Games", "Wins", "Score", "ms/move", "Faults")
    cells = [
        (*rating_cells(row), *_place_cells(row)[: len(extra)], *_result_cells(row)) for row in standings.rows
    ]
    print_table(header, cells, f"><{'>' * (len(header) - 3)}<")


def _place_cells(row: StandingsRow) -> tuple[str, ...]:
    ranks = "-".join(dict.fromkeys(str(end) for end in (row.rank_low, row.rank_high) if end))
    return ranks, "" if row.chance_first is None else f"{row.chance_first:.0%}", str(row.stage or "")


def _print_stages(standings: Standings) -> None:
    if standings.kind == "league" and any(row.rank for row in standings.rows):
        print_text("Ranks is a 95% range, and First is the chance of being the strongest.")
    if len(standings.stages) > 1:
        for stage in standings.stages:
            print_text(f"Stage {stage.stage}: {stage.description}")
        print_text("A bot that was cut ranks below those that went on, in its order at the cut.")


def rating_cells(row: StandingsRow) -> tuple[str, ...]:
    """Returns a row's rank, name, Elo and 95% interval as table cells."""
    rank = "house" if row.house else "" if row.rank is None else str(row.rank)
    if row.elo is None:
        return rank, row.bot, "", row.status
    low, high = ("open" if end is None else f"{end:.0f}" for end in (row.elo_low, row.elo_high))
    return rank, row.bot, f"{row.elo:.0f}", f"{low} to {high:>4}"


def _result_cells(row: StandingsRow) -> tuple[str, ...]:
    score = "" if row.mean_score is None else f"{row.mean_score:.{1 if abs(row.mean_score) >= 10 else 2}f}"
    think = "" if row.think_ms is None else f"{row.think_ms:.2f}"
    faults = ", ".join(f"{count:,} {kind}" for kind, count in row.faults.items())
    return f"{row.games:,}", f"{row.wins:,.1f}", score, think, faults


def print_close_neighbours(rows: Sequence[StandingsRow]) -> None:
    """Prints which neighbours in the standings have no statistically significant gap between them."""
    groups: list[list[str]] = []
    for above, below in pairwise(rows):
        if above.apart_from_next is False:
            if not groups or groups[-1][-1] != above.bot:
                groups.append([above.bot])
            groups[-1].append(below.bot)
    for group in groups:
        if len(group) == 2:
            print_text(f"{group[0]} and {group[1]} cannot be told apart.")
        else:
            print_text(f"Each of these cannot be told apart from the next: {', '.join(group)}.")
    if not groups and any(row.apart_from_next for row in rows):
        print_text("Every bot can be told apart from the next.")


def print_head_to_head(rows: Sequence[StandingsRow]) -> None:
    """Prints a matrix of how often each bot placed above each other bot."""
    rated = [row for row in rows if row.head_to_head]
    if not rated:
        print_text("\nThere is no head to head yet: no game counts for the ratings.")
        return

    def share(row: StandingsRow, other: StandingsRow) -> str:
        result = row.head_to_head.get(other.bot)
        return f"{result['points'] / result['meetings']:.0%}" if result else ""

    print_text("\nHow often each row's bot placed above each column's, with a tie as a half:\n")
    header = ("", "", *(str(number) for number in range(1, len(rated) + 1)))
    cells = [(str(n), row.bot, *(share(row, other) for other in rated)) for n, row in enumerate(rated, 1)]
    print_table(header, cells, "><" + ">" * len(rated))


def print_amendments(amendments: Sequence[Amendment]) -> None:
    """Prints a line for each amendment."""
    for amendment in amendments:
        reason = " ".join(amendment.reason.split())
        print_text(f"Amended {amendment.made_at}: {amendment.description} {reason}")


def _print_before_and_now(amendment: Amendment, rows: Sequence[StandingsRow]) -> None:
    now = {row.bot: rating_cells(row) for row in rows}
    cells = [
        (bot, str(rank or "house"), f"{elo:.0f}", now[bot][0], now[bot][2] or now[bot][3])
        for rank, bot, elo in amendment.standings_before
        if bot in now
    ]
    if cells:
        print_text()
        print_table(("Bot", "Rank before", "Elo before", "Rank now", "Elo now"), cells, "<>>>>")
        print_text()


def print_games(games: Iterable[tuple[StoredGame, Mapping[int, StoredGame]]]) -> None:
    """Prints a line for each game, and under it one for each of its results that was replaced."""

    def seats(game: StoredGame) -> str:
        return " | ".join(
            f"{seat.bot} {seat.score} ({seat.place}{f', {seat.fault.kind}' if seat.fault else ''})"
            for seat in game.seats
        )

    print_text(f"{'Game':>6}  {'Deal':>6}  Seats in order: bot, score (place)")
    for game, replaced in games:
        print_text(f"{game.id:>6}  {game.deal:>6}  {seats(game)}")
        for result in replaced.values():
            print_text(f"{'replaced':>14}  {seats(result)}")


def print_commitments(commitments: Sequence[Commitment]) -> None:
    """Prints the hash of each secret, and the secret once it is revealed. Skips those from a seed."""
    for number, commitment in enumerate(commitments):
        if commitment.seed is None:
            when = "before the bots were in" if commitment.before_entries else "with the bots already in"
            what = (
                f"Stage {commitment.stage}" if commitment.stage > 1 else "Late entry" if number else "Deals"
            )
            print_text(f"{what} committed {commitment.made_at}, {when}:")
            print_text(f"  hash    {commitment.hash}")
            print_text(f"  secret  {commitment.secret or 'revealed after the last game'}")
