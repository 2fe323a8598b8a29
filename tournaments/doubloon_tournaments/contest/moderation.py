"""What an organizer does to teams and accounts. Each change is logged under the name given as `who`."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest import entrants, people
from doubloon_tournaments.contest.actions import log_action
from doubloon_tournaments.contest.entrants import Entrant
from doubloon_tournaments.contest.finals_report import finalist_name, refresh_report
from doubloon_tournaments.contest.folder import Contest, ContestDatabase
from doubloon_tournaments.contest.people import Person
from doubloon_tournaments.contest.renaming import give_neutral_name
from doubloon_tournaments.contest.settings import format_deadline
from doubloon_tournaments.contest.versions import remove_unused_builds
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.store import now


def invite(
    contest: Contest, database: ContestDatabase, names: Sequence[str], who: str
) -> list[tuple[str, str]]:
    """Adds an entrant for each name, or none if one name is refused. Returns their names and tokens."""
    if not names:
        raise BadInput("Type the name of a team to invite.")
    with transaction(database):
        invited = [entrants.invite(contest, database, name) for name in names]
        log_action(database, who, f"Invited {', '.join(name for name, _ in invited)}.")
    return invited


def replace_token(database: ContestDatabase, name: str, who: str) -> tuple[str, str]:
    """Gives the entrant a new token, and returns its name and the token."""
    with transaction(database):
        name, token = entrants.replace_token(database, name)
        log_action(database, who, f"Replaced the token of {name}.")
    return name, token


def approve(database: ContestDatabase, teams: Sequence[Entrant], who: str) -> None:
    """Lets those of the teams that wait for approval submit bots, and makes their names public."""
    waiting = [team for team in teams if not team.approved]
    if not waiting:
        raise BadInput("None of these teams waits for approval.")
    with transaction(database):
        database.executemany(
            "UPDATE entrants SET approved = 1 WHERE id = ?", [(team.id,) for team in waiting]
        )
        log_action(database, who, f"Approved {_names(waiting)}.")


def set_owner(
    contest: Contest, database: ContestDatabase, teams: Sequence[Entrant], owner: str, who: str
) -> None:
    """Gives the teams one owner, so that they are kept apart. An empty name removes their owner."""
    name = entrants.checked_visible_name(owner) if owner.strip() else None
    if name is None and not any(team.owner for team in teams):
        raise BadInput("Type a name for the owner of these teams.")
    with transaction(database):
        if contest.finalists_are_fixed(database):
            raise BadInput("The finals have begun, so an owner would no longer change who meets whom.")
        database.executemany(
            "UPDATE entrants SET owner = ? WHERE id = ?", [(name, team.id) for team in teams]
        )
        done = f"Made {name} the owner of" if name else "Removed the owner of"
        log_action(database, who, f"{done} {_names(teams)}.")


def extend_deadline(contest: Contest, database: ContestDatabase, team: Entrant, until: str, who: str) -> None:
    """Gives the team a deadline of its own. A time without an offset is in that of the contest's deadline."""
    general = contest.settings.deadline
    try:
        typed = datetime.fromisoformat(until.strip().upper())
        deadline = typed.replace(tzinfo=typed.tzinfo or general.tzinfo).astimezone(UTC)
        deadline = deadline.astimezone(general.tzinfo)
    except (ValueError, OverflowError):
        raise BadInput(f"Give a date and a time, such as {general:%Y-%m-%d %H:%M}.") from None
    if deadline <= general:
        raise BadInput(f"An extension must end after the contest's deadline, {format_deadline(general)}.")
    if deadline <= datetime.now(UTC):
        raise BadInput(f"{format_deadline(deadline)} has already passed. Choose a later time.")
    with transaction(database):
        if contest.finalists_are_fixed(database):
            raise BadInput("The finals have begun, so no deadline can be extended.")
        database.execute("UPDATE entrants SET deadline = ? WHERE id = ?", (deadline.isoformat(), team.id))
        log_action(database, who, f"Extended the deadline of {team.name} to {format_deadline(deadline)}.")


def end_extension(database: ContestDatabase, team: Entrant, who: str) -> None:
    """Removes the team's own deadline. The submissions that it has already made still count."""
    if team.deadline is None:
        raise BadInput(f"{team.name} has no extension.")
    with transaction(database):
        database.execute("UPDATE entrants SET deadline = NULL WHERE id = ?", (team.id,))
        log_action(database, who, f"Ended the extension of {team.name}.")


def delete_teams(contest: Contest, database: ContestDatabase, teams: Sequence[Entrant], who: str) -> None:
    """Removes the teams permanently, and hides their names in the games that they have played.

    Those games still count for the other entrants' ratings. The members keep their accounts.
    """
    with transaction(database):
        for team in teams:
            if finalist_name(database, team):
                raise BadInput(
                    f"{team.name} is a finalist, so it cannot be deleted. Disqualify it, or hide its name."
                )
            give_neutral_name(contest, database, team)
            _remove(database, team)
        log_action(database, who, f"Deleted {_names(teams)}.")
    for team in teams:
        remove_unused_builds(contest, database, team.id)
    # A deleted team can be the owner of a finalist.
    refresh_report(contest, database)


def _remove(database: ContestDatabase, team: Entrant) -> None:
    for statement in (
        # Setting `chosen_after` keeps a check that is under way from activating its bot.
        """UPDATE entrants SET deleted_at = :now, active = NULL, token_hash = NULL, join_code = NULL,
               chosen_after = (SELECT coalesce(max(id), 0) FROM submissions) WHERE id = :team""",
        """UPDATE submissions SET status = 'refused', reason = 'The team was deleted.'
           WHERE entrant = :team AND status = 'waiting'""",
        "UPDATE people SET entrant = NULL WHERE entrant = :team",
        "DELETE FROM sessions WHERE entrant = :team",
    ):
        database.execute(statement, {"team": team.id, "now": now()})


def password_link(database: ContestDatabase, person: Person, who: str) -> str:
    """Returns the path of a page on which the person can choose a new password, once."""
    _check_not_organizer(person)
    with transaction(database):
        log_action(database, who, f"Made a password link for {person.name}.")
        return people.new_password_link(database, person)


def delete_account(database: ContestDatabase, person: Person, who: str) -> None:
    """Deletes the person's account. Their team and its bots remain."""
    _check_not_organizer(person)
    with transaction(database):
        people.delete_person(database, person)
        log_action(database, who, f"Deleted the account of {person.name}.")


def _check_not_organizer(person: Person) -> None:
    """Raises BadInput for an organizer, whose account would let another organizer act under their name."""
    if person.organizer:
        raise BadInput(f"{person.name} is an organizer. Change that account with `doubloon contest admin`.")


def _names(teams: Sequence[Entrant]) -> str:
    return ", ".join(team.name for team in teams)
