"""Runs every part of an audit."""

from __future__ import annotations

from collections.abc import Mapping

from doubloon_common.formatting import format_count, join_names
from doubloon_tournaments.audit.field import Field
from doubloon_tournaments.audit.findings import Audit
from doubloon_tournaments.audit.fingerprints import Code, read_frozen_code
from doubloon_tournaments.audit.games import Games, read_games
from doubloon_tournaments.audit.same_code import find_same_code
from doubloon_tournaments.audit.same_play import find_same_play
from doubloon_tournaments.audit.similar_code import find_similar_code
from doubloon_tournaments.audit.throws_games import find_thrown_games
from doubloon_tournaments.launch.bot_store import frozen_folder


def run_audit(field: Field) -> Audit:
    """Examines the field's code and games. No bot is run, and nothing is changed."""
    current = [bot for number, bot in enumerate(field.bots) if number not in field.retired]
    games = read_games(field)
    audit = Audit(sum(bot.hash is not None for bot in current), len(games.id) if games else 0)
    codes = _read_codes(field, audit.notes)
    audit.findings += find_same_code(current, field.bot_store)
    audit.findings += find_similar_code(field, codes)
    if games is None:
        audit.notes.append("There are no games, so only the code was examined.")
    else:
        _examine_play(games, codes, audit)
    return audit


def _read_codes(field: Field, notes: list[str]) -> dict[int, Code]:
    codes, missing = {}, []
    for number, bot in enumerate(field.bots):
        if number in field.retired:
            continue
        if bot.hash is None:
            notes.append(f"The code of {bot.name} was not examined. {bot.failure or 'It was not kept.'}")
        elif not (folder := frozen_folder(field.bot_store, bot.hash)).is_dir():
            missing.append(bot.name)
        else:
            code = codes[number] = read_frozen_code(folder)
            if code.unread:
                files = format_count(len(code.unread), "source file")
                notes.append(
                    f"{bot.name} is too large, so the audit skipped {files}, such as {code.unread[0]}."
                )
            elif not code.own and not code.supplied:
                notes.append(f"{bot.name} has no source code in a language that the audit can read.")
    if missing:
        whose = join_names(missing) if codes else "the bots"
        notes.append(
            f"These results do not have the code of {whose}, so only hashes were compared, and bots that "
            "play alike may both be edited starters."
        )
    return codes


def _examine_play(games: Games, codes: Mapping[int, Code], audit: Audit) -> None:
    field = games.field
    # Anyone can play as a starter does, and bots with the same code are expected to play alike.
    starters = {number for number, code in codes.items() if code.is_edited_starter}
    copies = [set(finding.bots) for finding in audit.findings if finding.kind == "same_code"]

    def is_eligible(one: int, other: int) -> bool:
        names = {field.bots[one].name, field.bots[other].name}
        is_known = any(names <= group for group in copies)
        return field.may_be_paired(one, other) and starters.isdisjoint((one, other)) and not is_known

    audit.findings += find_same_play(games, is_eligible)
    thrown = find_thrown_games(games)
    if thrown is None:
        audit.notes.append(
            "No bot played enough deals both with and without a rival, so thrown games cannot be found."
        )
    audit.findings += thrown or []
