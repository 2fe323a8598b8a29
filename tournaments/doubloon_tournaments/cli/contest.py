"""The `doubloon contest` commands."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from doubloon_common.errors import BadInput
from doubloon_common.formatting import format_count, format_size
from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.cluster import OnCluster, Wait, chosen_cluster, cluster_flags
from doubloon_tournaments.cli.groups import new_app, register
from doubloon_tournaments.cli.terminal import print_json, print_stderr, print_table, print_text, shell_command

if TYPE_CHECKING:
    from doubloon_common.addresses import Address
    from doubloon_tournaments.contest.entrants import Entrant
    from doubloon_tournaments.contest.folder import Contest

DEFAULT_LISTEN = "127.0.0.1:8000"
Folder = Annotated[Path, Argument(metavar="DIR", help="The contest's folder.")]
Name = Annotated[str, Argument(metavar="NAME", help="The entrant's name, which is public.")]


def init(
    folder: Folder,
    game: Annotated[str, Option("--game", metavar="GAME", help="Such as skull-king or skull.")],
    as_json: options.Json = False,
) -> None:
    """Create a contest's folder, with a contest.toml to edit and a secret for its finals."""
    from doubloon_tournaments.contest.folder import Contest
    from doubloon_tournaments.contest.settings import SETTINGS_FILE, format_deadline

    contest = Contest.create(folder, game)
    file, deadline = folder / SETTINGS_FILE, contest.settings.deadline
    if as_json:
        print_json({"file": str(file), "deadline": deadline.isoformat(), "commitment": contest.commitment})
        return
    print_text(f"Set the rules and the deadline, now {format_deadline(deadline)}, in {file}")
    print_text(f"The hash of the finals' secret, which the contest's pages show too:\n  {contest.commitment}")
    print_text(f"Then:\n  {shell_command('doubloon', 'contest', 'invite', folder, 'NAME')}")
    print_text(f"  {shell_command('doubloon', 'contest', 'serve', folder)}")


def invite(folder: Folder, name: Name, as_json: options.Json = False) -> None:
    """Add an entrant, and show its token."""
    from doubloon_tournaments.contest import moderation
    from doubloon_tournaments.contest.actions import COMMAND_LINE

    contest = _open_contest(folder)
    with contest.database() as database:
        [invited] = moderation.invite(contest, database, [name], COMMAND_LINE)
    _print_token(*invited, as_json)


def token(folder: Folder, name: Name, as_json: options.Json = False) -> None:
    """Replace an entrant's token. The old one stops working at once."""
    from doubloon_tournaments.contest.actions import COMMAND_LINE
    from doubloon_tournaments.contest.moderation import replace_token

    with _open_contest(folder).database() as database:
        _print_token(*replace_token(database, name, COMMAND_LINE), as_json)


def _print_token(name: str, token: str, as_json: bool) -> None:
    if as_json:
        print_json({"name": name, "token": token})
    else:
        print_stderr(f"The token of {name}, shown only this once:")
        print_text(token)


def admin(
    folder: Folder,
    name: Annotated[str, Argument(metavar="NAME", help="The name that the organizer signs in with.")],
    url: Annotated[
        str, Option("--url", metavar="URL", help="The contest's address, which the link begins with.")
    ] = f"http://{DEFAULT_LISTEN}",
    remove: Annotated[bool, Option("--remove", help="Delete the account instead.")] = False,
    as_json: options.Json = False,
) -> None:
    """Make an organizer's account, and show a link for choosing its password."""
    from doubloon_tournaments.contest import people
    from doubloon_tournaments.contest.actions import COMMAND_LINE
    from doubloon_tournaments.contest.client import Client

    address, link = Client(url).url, None
    with _open_contest(folder).database() as database:
        if remove:
            person = people.remove_organizer(database, name, COMMAND_LINE)
        else:
            person, path = people.make_organizer(database, name, COMMAND_LINE)
            link = address + path
    if as_json:
        print_json({"name": person.name, "link": link})
    elif link:
        print_stderr(f"Open this link within {people.LINK_DAYS} days to choose a password. It works once:")
        print_text(link)
    else:
        print_text(f"The account of the organizer {person.name} is deleted.")


def entrants(folder: Folder, as_json: options.Json = False) -> None:
    """List the entrants."""
    from doubloon_tournaments.contest.entrants import entrants as list_entrants

    with _open_contest(folder).database() as database:
        everyone = list_entrants(database)
    if as_json:
        print_json({"entrants": [entrant.as_json() for entrant in everyone]})
        return
    rows = [
        (
            entrant.name,
            str(entrant.submissions),
            f"v{entrant.version}, {entrant.hash[:12]}" if entrant.hash else "none",
            _status_note(entrant),
        )
        for entrant in everyone
    ]
    print_table(("Entrant", "Submissions", "Active version", ""), rows, "<><<")


def _status_note(entrant: Entrant) -> str:
    if entrant.disqualified:
        return f"disqualified: {entrant.disqualified}"
    return "" if entrant.approved else "waits for approval under /admin"


def disqualify(
    folder: Folder,
    name: Name,
    reason: options.Reason,
    as_json: options.Json = False,
) -> None:
    """Remove an entrant from the ladder and the finals."""
    from doubloon_tournaments.contest import finals

    entrant = finals.disqualify(_open_contest(folder), name, reason)
    if as_json:
        print_json(entrant.as_json())
    else:
        print_text(f"{entrant.name} is disqualified. Its games no longer count for anyone's rating.")


def reinstate(folder: Folder, name: Name, reason: options.Reason, as_json: options.Json = False) -> None:
    """Undo an entrant's disqualification."""
    from doubloon_tournaments.contest import finals
    from doubloon_tournaments.contest.finals_report import finalist_name

    contest = _open_contest(folder)
    entrant = finals.reinstate(contest, name, reason)
    if as_json:
        print_json(entrant.as_json())
    else:
        print_text(f"{entrant.name} is reinstated, and its games count again.")
    with contest.database() as database:
        if contest.finalists_are_fixed(database) and not finalist_name(database, entrant):
            print_stderr("The finals began without it, and it does not join them.")
        elif finals.finals_state(contest, database).phase == finals.Phase.PLAYING:
            command = shell_command("doubloon", "contest", "finals", folder)
            print_stderr(f"The server plays the games that it missed. If none is running: {command}")


def serve(
    folder: Folder,
    listen: options.Listen = DEFAULT_LISTEN,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """Accept submissions, run the ladder and serve the web pages, until stopped."""
    from doubloon_common.addresses import read_address
    from doubloon_tournaments.cli.observer import TerminalObserver
    from doubloon_tournaments.runner.pool import LocalPool

    _require_contest_extra()
    from doubloon_tournaments.contest.web import server

    address, contest = read_address(listen), _open_contest(folder)
    job_count = LocalPool(jobs, TerminalObserver()).capacity
    _log_to_the_terminal()
    server.serve(contest, address, job_count, lambda bound: _print_address(contest, bound, as_json))


def _require_contest_extra() -> None:
    from importlib.util import find_spec

    modules = "fastapi", "uvicorn", "python_multipart", "argon2", "limits", "prometheus_client"
    if not all(map(find_spec, modules)):
        raise BadInput(
            'Serving a contest needs the contest extra. In Doubloon\'s folder, run: pip install ".[contest]"'
        )


def _log_to_the_terminal() -> None:
    import logging

    from doubloon_tournaments.contest.folder import log

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%dT%H:%M:%S%z")
    log.setLevel(logging.INFO)


def _print_address(contest: Contest, address: Address, as_json: bool) -> None:
    from doubloon_tournaments.contest.settings import format_deadline

    settings = contest.settings
    if settings.sandbox == "off":
        print_stderr("Warning: The sandbox is off, so an entrant's bot can read and change all that you can.")
    if not address.is_loopback:
        print_stderr("Warning: Tokens sent over plain HTTP can be intercepted. Put a TLS proxy in front.")
    if as_json:
        print_json({"url": f"http://{address}"}, one_line=True)
    else:
        print_text(f"{settings.name} is at http://{address}")
        print_text(f"Its deadline is {format_deadline(settings.deadline)}.")
    sys.stdout.flush()


def finals(
    folder: Folder,
    on_cluster: OnCluster = None,
    wait: Wait = None,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
) -> None:
    """After the deadline, play or resume the finals, and publish their report."""
    from doubloon_tournaments.cli.observer import TerminalObserver
    from doubloon_tournaments.cli.tables import print_standings
    from doubloon_tournaments.contest.actions import COMMAND_LINE, log_action
    from doubloon_tournaments.contest.finals import run_finals
    from doubloon_tournaments.contest.finals_report import is_held
    from doubloon_tournaments.runner.pool import LocalPool

    contest, observer = _open_contest(folder), TerminalObserver(explain_faults=False)
    cluster = chosen_cluster(on_cluster, wait)
    try:
        with observer, LocalPool(jobs, observer) as pool:
            standings = run_finals(contest, pool, observer, cluster)
    except BaseException:
        if observer.folder is not None:
            command = shell_command("doubloon", "contest", "finals", folder, *cluster_flags(on_cluster))
            print_stderr(f"To resume: {command}")
        raise
    finally:
        if observer.folder is not None:
            with contest.database() as database:
                log_action(database, COMMAND_LINE, "Ran the finals.")
    print_standings(standings, as_json=as_json)
    with contest.database() as database:
        if is_held(contest, database):
            command = shell_command("doubloon", "contest", "reveal", folder)
            print_stderr(f"Results are in {contest.finals}, and are held. To publish them: {command}")
        else:
            print_stderr(f"Results are in {contest.finals}, and the server shows their report under /finals/")


def reveal(folder: Folder, as_json: options.Json = False) -> None:
    """Publish finals that are held."""
    from doubloon_tournaments.contest import finals_report

    contest = _open_contest(folder)
    with contest.database() as database:
        finals_report.reveal(contest, database)
        winners = [winner.name for winner in finals_report.winners(contest, database)]
    if as_json:
        print_json({"winners": winners})
    else:
        print_text("The finals are revealed, and the server shows their report under /finals/")


def backup(
    folder: Folder,
    file: Annotated[Path, Argument(metavar="FILE", help="The new .tar.gz file.")],
    as_json: options.Json = False,
) -> None:
    """Write a consistent backup, even while the server runs."""
    from doubloon_tournaments.contest.backup import write_backup

    write_backup(_open_contest(folder), file)
    if as_json:
        print_json({"file": str(file), "bytes": file.stat().st_size})
    else:
        print_text(f"Wrote {file} ({format_size(file.stat().st_size)}).")
        print_text("Keep it private: it has every bot's code, and the secret of the finals.")


def export(
    folder: Folder,
    out: Annotated[Path, Argument(metavar="FOLDER", help="A new or empty folder.")],
    as_json: options.Json = False,
) -> None:
    """Copy each entrant's active bot into a folder, for a league's bots_from."""
    from doubloon_tournaments.contest.export import export_bots

    bots = export_bots(_open_contest(folder), out)
    if as_json:
        print_json({"bots": [vars(bot) for bot in bots]})
        return
    for bot in bots:
        if bot.folder != bot.name:
            print_stderr(f"The bot of {bot.name} is in {bot.folder}, since no folder can have that name.")
    print_text(f"Copied {format_count(len(bots), 'bot')} to {out}. A league's bots_from takes that folder.")


def _open_contest(folder: Path) -> Contest:
    from doubloon_tournaments.contest.folder import Contest

    return Contest(folder)


app = new_app(
    "Host a contest: submissions, a live ladder and finals.", "contest init spring --game skull-king"
)
register(app, init, "contest init spring --game skull-king")
register(app, invite, "contest invite spring team-a")
register(app, admin, "contest admin spring grace --url https://contest.example.org")
register(app, serve, "contest serve spring", "contest serve spring --listen 127.0.0.1:8080 --jobs 4")
register(app, entrants, "contest entrants spring")
register(app, token, "contest token spring team-a")
register(app, disqualify, 'contest disqualify spring team-a --reason "Shared code with team-b"')
register(app, reinstate, 'contest reinstate spring team-a --reason "The code was their own"')
register(app, finals, "contest finals spring")
register(app, reveal, "contest reveal spring")
register(app, backup, "contest backup spring spring.tar.gz")
register(app, export, "contest export spring veterans")
