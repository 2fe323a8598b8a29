"""Cuts, `settle` and the secret in a league with stages. test_stages_played.py starts real bots."""

import json
import shutil

import pytest

from doubloon_common.errors import BadInput
from doubloon_server.progress import RunObserver
from doubloon_tournaments import NotVerified, Results
from doubloon_tournaments.league.amend import add_late, disqualify
from doubloon_tournaments.results.verify import verify
from doubloon_tournaments.schedule import late_schedule
from doubloon_tournaments.store import Store, StoredBot
from doubloon_tournaments.store.secret import new_secret
from tests.tournaments.leagues import by_bot, everything_played, query
from tests.tournaments.staged_leagues import finish, stage, start

FIELD = {"house": 9, "a": 4, "b": 3, "c": 2, "d": 1, "e": 0}
STAGES = [stage(3, 8), stage(2, 128, settle=1)]
FIRST_CUT, SECOND_CUT = 60, 72
"""The ids of the last games of the first two stages."""


def start_cup(folder, **options):
    return start(folder, FIELD, STAGES, house={"house"}, **options)


@pytest.fixture(scope="module")
def played_cup(tmp_path_factory):
    folder = start_cup(tmp_path_factory.mktemp("cup"))
    finish(folder)
    return folder


@pytest.fixture
def cup(played_cup, tmp_path):
    return shutil.copytree(played_cup, tmp_path / "cup")


def column(standings, key):
    return [row[key] for row in standings["standings"]]


def seated(folder, first_game):
    return {
        seat["bot"] for game in Results(folder).games() if game["id"] >= first_game for seat in game["seats"]
    }


def test_the_best_go_on_and_a_house_bot_takes_no_place(cup):
    standings = Results(cup).standings()
    assert column(standings, "bot") == ["a", "b", "c", "house", "d", "e"]
    assert column(standings, "rank") == [1, 2, 3, None, 4, 5]
    assert column(standings, "stage") == [3, 3, 2, 1, 1, 1]
    assert seated(cup, FIRST_CUT + 1) == {"a", "b", "c"}
    assert seated(cup, SECOND_CUT + 1) == {"a", "b"}
    Results(cup).verify()


def test_a_clear_order_is_settled_at_the_first_look(cup):
    standings = Results(cup).standings()
    last = standings["stages"][-1]
    assert (last["games"], last["planned_games"], last["unsettled"]) == (32, 128, [])
    assert standings["finished"] and standings["games"] == standings["planned_games"] == SECOND_CUT + 32


def test_no_deal_is_played_in_two_blocks(cup):
    deals = [game["deal"] for game in Results(cup).games()]
    assert deals == [1 + index // 2 for index in range(len(deals))]


def test_the_standings_name_the_places_that_the_games_did_not_settle(tmp_path):
    standings = finish(start(tmp_path, {"a": 5, "b": 2, "c": 2, "d": 0}, [stage(3, 64, settle=2)]))
    assert (standings["stages"][1]["games"], standings["stages"][1]["unsettled"]) == (96, [2])
    assert column(standings, "rank_low") == [1, 2, 2, 4]
    assert column(standings, "rank_high") == [1, 3, 3, 4]
    assert "Place 2 is not settled." in Results(tmp_path).report(replays=0).read_text(encoding="utf-8")
    Results(tmp_path).verify()


@pytest.mark.parametrize("stop_at", [FIRST_CUT + 1, SECOND_CUT + 5])
def test_a_stopped_league_resumes_to_the_same_games(cup, tmp_path, stop_at):
    stopped = finish(start_cup(tmp_path), stop_at)
    assert not stopped["finished"] and stopped["planned_games"] == SECOND_CUT + 128
    Results(tmp_path).verify()
    assert finish(tmp_path)["standings"] == Results(cup).standings()["standings"]
    assert everything_played(tmp_path) == everything_played(cup)


def test_nothing_shows_the_one_secret_before_the_last_stage_has_ended(tmp_path):
    standings = finish(start_cup(tmp_path, seed=None), SECOND_CUT + 1)
    [(secret,)] = query(tmp_path, "SELECT DISTINCT secret FROM stages")
    with Store.open(tmp_path) as store:
        shown = json.dumps(standings) + repr(verify(store, RunObserver()))
    site = Results(tmp_path).report(replays=1).parent
    assert not (site / "games.sqlite").exists()
    shown += "".join(page.read_text(encoding="utf-8") for page in site.rglob("*.html"))
    assert secret.hex() not in shown
    assert [one["secret"] for one in finish(tmp_path)["commitments"]] == [secret.hex()]
    Results(Results(tmp_path).report(replays=0).with_name("games.sqlite")).verify()


def test_a_house_bot_fills_an_empty_seat(tmp_path):
    strengths = {"a": 4, "b": 3, "c": 2, "house": 0}
    rows = by_bot(finish(start(tmp_path, strengths, [stage(2, 3)], seats=3, house={"house"})))
    [(first_game,)] = query(tmp_path, "SELECT first_game FROM stages WHERE id = 2")
    assert seated(tmp_path, first_game) == {"a", "b", "house"}
    assert (rows["house"]["stage"], rows["house"]["rank"], rows["c"]["rank"]) == (2, None, 3)
    Results(tmp_path).verify()


def test_without_carry_a_stage_is_rated_on_its_own_games(tmp_path):
    start(tmp_path, {"a": 3, "b": 2, "c": 0}, [stage(2, 8, carry=False)], anchor="c")
    before = by_bot(finish(tmp_path, stop_at=25))
    assert [before[name]["rank"] for name in "abc"] == [1, 2, 3]
    query(tmp_path, """UPDATE bots SET params = '{"strength": 9}' WHERE name = 'b'""")
    standings = finish(tmp_path)
    rows = by_bot(standings)
    assert column(standings, "bot") == ["b", "a", "c"]
    # Eight wins and the virtual draw make the odds 8.5 to 0.5.
    assert rows["b"]["elo"] - rows["a"]["elo"] == pytest.approx(492.18, abs=0.01)
    assert (rows["c"]["elo"], rows["c"]["chance_first"], standings["anchor"]) == (1500, 0, "c")
    assert "scale of its own" in Results(tmp_path).report(replays=0).read_text(encoding="utf-8")
    Results(tmp_path).verify()


def test_a_disqualification_after_a_cut_leaves_the_cut_and_verifies(cup):
    disqualify(cup, "a", "It copied.")
    standings = Results(cup).standings()
    assert [(row["bot"], row["rank"]) for row in standings["standings"][:2]] == [("b", 1), ("c", 2)]
    Results(cup).verify()


def test_a_bot_that_is_disqualified_before_a_cut_does_not_go_on(tmp_path):
    finish(start_cup(tmp_path), stop_at=FIRST_CUT)
    disqualify(tmp_path, "a", "It copied.")
    finish(tmp_path)
    assert seated(tmp_path, FIRST_CUT + 1) == {"b", "c", "d"}
    Results(tmp_path).verify()


def test_a_late_entry_plays_before_the_cut_while_every_secret_stays_hidden(tmp_path):
    start(tmp_path, {"a": 2, "b": 1}, [stage(2, 2)], games_per_bot=4, seed=None)
    with Store.open(tmp_path) as store:
        store.add_bots([StoredBot(2, "late", 2, "f" * 64, params={"strength": 5})])
        segment = store.add_segment(new_secret(None), None)
        store.schedule_segment(segment.id, late_schedule(2, [0, 1], [None] * 3, 2, 4), ())
        store.add_amendment("add", 2, "It was lost.")
    for stop_at in 5, 9:
        assert [one["secret"] for one in finish(tmp_path, stop_at)["commitments"]] == [None, None]
    assert all(one["secret"] for one in finish(tmp_path)["commitments"])
    assert seated(tmp_path, 9) == {"late", "a"}
    Results(tmp_path).verify()


def test_no_bot_is_added_after_a_cut(cup):
    with pytest.raises(BadInput, match="after a cut"):
        add_late(cup, "late=random", (), None, "It was lost.", None, RunObserver())


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        ("cut = json_set(cut, '$.advanced', json('[1,2,4]')) WHERE id = 2", "the games give a, b, c"),
        ("cut = json_set(cut, '$.stage.keep', 4) WHERE id = 2", "settings of the league's file"),
        ("cut = json_set(cut, '$.added', 1) WHERE id = 3", "added afterwards"),
        ("stage = 5 WHERE id = 3", "does not follow"),
        ("finished_at = NULL WHERE id = 2", "does not follow"),
        ("looks = NULL", "should end after 128"),
        ("looks = json_set(looks, '$[0].games', 30) WHERE id = 3", "fixed points"),
        ("looks = json_set(looks, '$[0].unsettled', json('[1]')) WHERE id = 3", "what was settled"),
    ],
)
def test_verify_finds_a_changed_cut_or_stop(cup, change, difference):
    query(cup, f"UPDATE stages SET {change}")
    with pytest.raises(NotVerified, match=difference):
        Results(cup).verify()


def test_verify_finds_a_dropped_stage(cup):
    for table, key, first in ("seats", "game", SECOND_CUT), ("games", "id", SECOND_CUT), ("stages", "id", 2):
        query(cup, f"DELETE FROM {table} WHERE {key} > {first}")
    with pytest.raises(NotVerified, match="stage 3 of its file was not played"):
        Results(cup).verify()


@pytest.mark.parametrize(
    "change", ["cut = 'x'", "cut = '{}'", "looks = '[1]'", "stage = 'x'", "schedule = NULL"]
)
def test_a_damaged_stage_gets_a_message(cup, change):
    query(cup, f"UPDATE stages SET {change} WHERE id = 3")
    with pytest.raises(BadInput, match="damaged"):
        Results(cup).standings()
