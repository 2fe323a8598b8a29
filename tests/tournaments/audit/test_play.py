"""The findings about play, from leagues that the benchmarks' simulated bots really play."""

import shutil
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from random import Random

import pytest

from doubloon_common.errors import BadInput
from doubloon_rules.registry import Setup
from doubloon_tournaments import Results
from doubloon_tournaments.audit.field import results_field
from doubloon_tournaments.audit.run import run_audit
from doubloon_tournaments.contest.audit_field import contest_field
from doubloon_tournaments.contest.folder import Contest
from tests.commands import doubloon
from tests.surface.pins import ROOT
from tests.tournaments.leagues import query

RULES = {"skull-king": {"rounds": [4, 6]}, "skull": {}}


@pytest.fixture
def honest_field(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return lambda game, size: import_module("audit_bots").honest_field(game, size, Random(1))


def played(folder, game, field, games_per_bot):
    setup = Setup.read(game, 4, RULES[game])
    import_module("audit_league").store_league(folder / "r", setup, field, games_per_bot, seed=1)
    return folder / "r"


def findings(results, kind):
    return [finding for finding in run_audit(results_field(results)).findings if finding.kind == kind]


@pytest.mark.parametrize("game", ["skull-king", pytest.param("skull", marks=pytest.mark.slow)])
def test_a_thrower_and_a_copy_are_found_among_honest_bots(tmp_path, honest_field, game):
    field = honest_field(game, 8)
    field[0] = replace(field[0], throw="bids the most", partner=1)
    field[3] = replace(field[2], source=f"{field[2].source}# Rewritten\n")
    # Two lightly edited starters play exactly alike, and that is no finding.
    field[7] = replace(field[6], source=f"{field[6].source}# Another\n")
    results = played(tmp_path, game, field, 400)
    [thrown], [alike] = findings(results, "throws_games"), findings(results, "same_play")
    assert (thrown.bots, alike.bots) == (("0", "1"), ("2", "3"))
    seated = {game["id"]: {seat["bot"] for seat in game["seats"]} for game in Results(results).games()}
    for finding in thrown, alike:
        assert finding.games
        assert all(set(finding.bots) <= seated[game] for game in finding.games)


@pytest.mark.slow
def test_one_shared_table_gives_candidates_and_names_no_rival(tmp_path, honest_field):
    # Sixteen bots can meet each other exactly once, at twenty tables.
    field = honest_field("skull-king", 16)
    field[0] = replace(field[0], throw="bids the most", partner=9)
    results = played(tmp_path, "skull-king", field, 300)
    tables = {frozenset(seat["bot"] for seat in game["seats"]) for game in Results(results).games()}
    [table] = (table for table in tables if {"0", "9"} <= table)
    [finding] = findings(results, "throws_games")
    assert (finding.bots[0], set(finding.bots)) == ("0", table)
    assert "the rival could be" in finding.evidence


@pytest.mark.slow
@pytest.mark.parametrize("game", RULES)
def test_honest_bots_of_mixed_strength_give_no_finding_about_play(tmp_path, honest_field, game):
    audit = run_audit(results_field(played(tmp_path, game, honest_field(game, 12), 300)))
    assert not {finding.kind for finding in audit.findings} & {"same_play", "throws_games"}
    assert audit.notes == []


def test_the_notes_say_what_could_not_be_examined_and_damage_is_refused(tmp_path, honest_field):
    results = played(tmp_path, "skull", honest_field("skull", 4), 8)
    shutil.rmtree(results / "bots")
    no_code, one_table = run_audit(results_field(results)).notes
    assert "do not have the code" in no_code
    assert "thrown games cannot be found" in one_table
    query(results, "UPDATE games SET moves = x'ffff' WHERE id = 3")
    with pytest.raises(BadInput, match=r"Game 3 in .* is damaged"):
        run_audit(results_field(results))


def test_a_released_contest_is_audited_by_its_active_versions_and_its_ladder(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "contest/formats/1/contest.zip", tmp_path)
    field = contest_field(Contest(tmp_path))
    kept = sum(len(list(Results(folder).games())) for folder in (tmp_path / "ladder").iterdir())
    audit = doubloon("audit", ".", "--json", cwd=tmp_path).json
    assert audit["games"] == kept > 0
    assert audit["bots"] == len(field.bots) - len(field.retired)
    assert "ada" in [bot.name for bot in field.bots]
