"""The `doubloon league` and `doubloon amend` commands."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from doubloon_common.errors import BadInput
from doubloon_common.formatting import format_count, format_ranges
from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.cluster import OnCluster, Wait, chosen_cluster, cluster_flags
from doubloon_tournaments.cli.terminal import print_json, print_stderr, print_text

if TYPE_CHECKING:
    from doubloon_tournaments.league.plan import LeaguePlan


def league(
    file: Annotated[Path, Argument(metavar="FILE", help="A league file, or a results folder to resume.")],
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the schedule's size and balance, and play nothing.")
    ] = False,
    commit: Annotated[
        bool, Option("--commit", help="Only create the secret and print its hash, before entries close.")
    ] = False,
    on_cluster: OnCluster = None,
    wait: Wait = None,
    out: options.Out = None,
    jobs: options.Jobs = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Run or resume a round-robin league."""
    from doubloon_tournaments.cli.observer import TerminalObserver
    from doubloon_tournaments.cli.tables import print_standings
    from doubloon_tournaments.config.platform_names import warn_of_platform_names
    from doubloon_tournaments.league.run import locate_league, start_or_resume_league
    from doubloon_tournaments.runner.pool import LocalPool

    if dry_run and commit:
        raise BadInput("Choose one of --dry-run and --commit.")
    plan, folder = locate_league(file, out, seed, needs_bots=not commit)
    if plan is None and (dry_run or commit):
        raise BadInput(f"--dry-run and --commit need the league file, and {file} is a results folder.")
    if plan is not None and commit:
        _commit(plan, folder, as_json)
        return
    cluster = chosen_cluster(on_cluster, wait)
    observer = TerminalObserver(resume_flags=cluster_flags(on_cluster), explain_faults=False)
    with observer, LocalPool(jobs, observer) as pool:
        if plan is not None and dry_run:
            warn_of_platform_names((entry.name for entry in plan.entrants), observer)
            _dry_run(plan, pool.capacity, as_json)
            return
        standings = start_or_resume_league(plan, folder, pool, observer, cluster)
    print_standings(standings, as_json=as_json)
    print_stderr(f"Results are in {folder}")


def _commit(plan: LeaguePlan, folder: Path, as_json: bool) -> None:
    from doubloon_tournaments.league.run import commit_league

    segment = commit_league(plan, folder)
    if as_json:
        print_json(
            {
                "hash": segment.commitment,
                "made_at": segment.committed_at,
                "before_entries": segment.committed_early,
            }
        )
    else:
        print_text(segment.commitment)
    if segment.schedule is None:
        print_stderr(f"Publish this hash before entries close. The secret is in {folder}: keep that private.")
    else:
        print_stderr(f"The league in {folder} has already started, with this commitment.")


def _dry_run(plan: LeaguePlan, jobs: int, as_json: bool) -> None:
    from doubloon_tournaments.config.names import normalized_owners
    from doubloon_tournaments.league.forecast import forecast

    size = forecast(plan, jobs)
    balance, hours = size.balance, size.worst_hours / jobs
    per_bot = min(balance.games.values())
    if as_json:
        stages = [vars(stage) for stage in size.stages]
        counts = {key: count for key, count in vars(balance).items() if key != "games"}
        sizes = {"bots": size.bots, "seats": size.seats, "games": size.games, "games_per_bot": per_bot}
        times = {"quick_hours": round(size.quick_hours / jobs, 4), "worst_hours": round(hours, 3)}
        print_json({**sizes, **counts, "jobs": jobs, "starts": size.starts, **times, "stages": stages})
        return
    print_text(
        f"{plan.name}: {format_count(size.games, 'game')} among {size.bots} bots at {size.seats} seats."
    )
    for stage in size.stages if plan.stages else ():
        games = f"{'at most ' if stage.settle else ''}{format_count(stage.games, 'game')}"
        print_text(f"Stage {stage.stage}: {games} among {stage.bots} bots, {stage.games_per_bot:,} for each.")
    if plan.stages:
        print_text("In the first stage:")
    print_text(
        f"Each bot plays {per_bot:,}, and has each seat {format_count(per_bot // size.seats, 'time')}."
    )
    print_text(f"Two bots meet {_times_range(balance.fewest_meetings, balance.most_meetings)}.")
    neighbours = _times_range(balance.fewest_as_neighbours, balance.most_as_neighbours)
    print_text(f"A bot has each other bot on its left {neighbours}.")
    owners = normalized_owners(entry.owner for entry in plan.entrants if entry.owner)
    if len(set(owners)) < len(owners):
        print_text(
            f"Two bots of one owner share a table in {format_count(balance.same_owner_games, 'game')}."
        )
    print_text(f"Bots are started about {format_count(size.starts, 'time')}.")
    print_text(
        f"If they answer at once, {format_count(jobs, 'job')} would take about "
        f"{_rough_duration(size.quick_hours * 3600 / jobs)} here. "
        f"Each millisecond that they think about a move adds {_rough_duration(size.decisions / 1000 / jobs)}."
    )
    duration = f"{hours:,.1f} hours{' for all stages' if plan.stages else ''}"
    print_text(f"If every bot used all its time, {format_count(jobs, 'job')} would take {duration}.")


def _rough_duration(seconds: float) -> str:
    if seconds < 100:
        return format_count(max(round(seconds), 1), "second")
    return format_count(round(seconds / 60), "minute") if seconds < 6000 else f"{seconds / 3600:,.1f} hours"


def _times_range(low: int, high: int) -> str:
    return format_count(high, "time") if low == high else f"{low:,} to {high:,} times"


def amend(
    folder: options.Folder,
    reason: options.Reason,
    disqualify: Annotated[str | None, Option(metavar="NAME", help="Stop rating this bot.")] = None,
    add: Annotated[
        str | None, Option(metavar="NAME=BOT", help="Enter a late or fixed bot, and play its games.")
    ] = None,
    owner: Annotated[str | None, Option(metavar="NAME", help="Who owns the added bot.")] = None,
    param: options.Param = None,
    extend: Annotated[
        int | None, Option(metavar="GAMES", help="Add a stage with this many games for each bot.")
    ] = None,
    top: Annotated[int | None, Option(metavar="K", help="Let only the best K bots play that stage.")] = None,
    replay_faults: Annotated[
        str | None, Option(metavar="KIND", help="Play again the games with such a fault, such as timeout.")
    ] = None,
    replay_games: Annotated[
        str | None, Option(metavar="IDS", help="Play these games again, as in 12,40-60.")
    ] = None,
    reinstate: Annotated[
        str | None, Option(metavar="NAME", help="Undo a disqualification, and play the games it missed.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the games that would be played again, and change nothing.")
    ] = False,
    on_cluster: OnCluster = None,
    wait: Wait = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Change a league after it has begun, and record why."""
    from doubloon_tournaments.cli.observer import TerminalObserver
    from doubloon_tournaments.cli.tables import print_standings
    from doubloon_tournaments.league import amend as amending
    from doubloon_tournaments.league.extend import extend_league
    from doubloon_tournaments.league.replays import replay
    from doubloon_tournaments.runner.pool import LocalPool

    flags_given = {"replay-faults": replay_faults, "replay-games": replay_games, "reinstate": reinstate}
    replays = [(action, argument) for action, argument in flags_given.items() if argument is not None]
    if sum(action is not None for action in (disqualify, add, extend)) + len(replays) != 1:
        raise BadInput(
            "Give either --disqualify NAME, --reinstate NAME, --add NAME=BOT, --extend GAMES, "
            "--replay-faults KIND or --replay-games IDS."
        )
    if add is None and (owner is not None or param):
        raise BadInput("--owner and --param describe the bot of --add. Leave them out.")
    if extend is None and top is not None:
        raise BadInput("--top says who plays the games of --extend. Leave it out.")
    if dry_run:
        if not replays:
            raise BadInput(
                "--dry-run goes with --replay-faults, --replay-games or --reinstate. Leave it out."
            )
        _list_games_to_replay(folder, *replays[0], as_json)
        return
    if disqualify is not None:
        standings = amending.disqualify(folder, disqualify, reason)
    else:
        cluster = chosen_cluster(on_cluster, wait)
        observer = TerminalObserver(resume_flags=cluster_flags(on_cluster), explain_faults=False)
        with observer, LocalPool(jobs, observer) as pool:
            if replays:
                standings = replay(folder, *replays[0], reason, pool, observer, cluster)
            elif extend is not None:
                standings = extend_league(folder, extend, top, reason, pool, observer, cluster)
            elif add is not None:
                standings = amending.add_late(
                    folder, add, param or (), owner, reason, pool, observer, cluster
                )
    print_standings(standings, as_json=as_json)
    _refresh_served_report(folder, reason)


def _refresh_served_report(folder: Path, reason: str) -> None:
    """Writes the report again if the folder holds a contest's finals, and otherwise says how to."""
    from doubloon_tournaments.store.folder import REPORT, is_served_by_contest

    if not is_served_by_contest(folder / REPORT):
        print_stderr("To update the report, run `doubloon report` again.")
        return
    from doubloon_tournaments.contest.actions import COMMAND_LINE, log_action
    from doubloon_tournaments.contest.finals_report import refresh_report
    from doubloon_tournaments.contest.folder import Contest

    contest = Contest(folder.resolve().parent)
    with contest.database() as database:
        log_action(database, COMMAND_LINE, f"Amended the finals: {reason}")
        refresh_report(contest, database)
    print_stderr("The contest's report of the finals now includes this amendment.")


def _list_games_to_replay(folder: Path, action: str, argument: str, as_json: bool) -> None:
    from doubloon_tournaments.cli.tables import print_games
    from doubloon_tournaments.league.replays import preview_replay

    games, skipped = preview_replay(folder, action, argument)
    if as_json:
        print_json({"games": [game.id for game in games], "skipped": skipped})
        return
    if games:
        print_games((game, {}) for game in games)
    if skipped:
        print_text(f"These were played again before, and are left out: {format_ranges(skipped)}.")
    print_text(f"{format_count(len(games), 'game')} would be played again. Nothing was changed.")
