"""Adding a stage to a finished league."""

import pytest

from doubloon_common.errors import BadInput
from doubloon_common.stop import Stopped
from doubloon_server.progress import RunObserver
from doubloon_tournaments import NotVerified, Results
from doubloon_tournaments.league.extend import extend_league
from tests.tournaments.leagues import by_bot, query
from tests.tournaments.staged_leagues import finish, simulated_sittings, stage, start

FIELD = {"a": 3, "b": 2, "c": 1, "house": 0}


def extend(folder, games, top, reason="Too close.", stop_at=None):
    with simulated_sittings(stop_at):
        extend_league(folder, games, top, reason, None, RunObserver())
    return Results(folder).standings()


@pytest.mark.parametrize("seed", [None, 1])
def test_an_added_stage_has_its_own_secret_resumes_and_is_on_the_record(tmp_path, seed):
    before = finish(start(tmp_path, FIELD, [], games_per_bot=6, house={"house"}, seed=seed))
    with pytest.raises(Stopped):
        extend(tmp_path, 4, 2, stop_at=before["games"] + 2)
    old, new = Results(tmp_path).standings()["commitments"]
    assert old == before["commitments"][0]
    assert new["hash"] != old["hash"] and (new["secret"], new["stage"]) == (None, 2)

    standings = extend(tmp_path, 4, 2)
    assert extend(tmp_path, 4, 2) == standings
    assert [row["games"] for row in standings["standings"]] == [10, 10, 6, 6]
    assert [one["added"] for one in standings["stages"]] == [False, True]
    assert [(one["action"], one["bot"]) for one in standings["amendments"]] == [("extend", None)]
    index = Results(tmp_path).report(replays=0)
    assert "It was added afterwards" in index.read_text(encoding="utf-8")
    Results(index.with_name("games.sqlite")).verify()

    query(tmp_path, "DELETE FROM amendments")
    with pytest.raises(NotVerified, match="added afterwards"):
        Results(tmp_path).verify()


def test_without_top_every_bot_plays_again(tmp_path):
    before = by_bot(finish(start(tmp_path, FIELD, [stage(2, 2)], games_per_bot=6, house={"house"})))
    for name, row in by_bot(extend(tmp_path, 6, None)).items():
        assert (row["stage"], row["games"]) == (3, before[name]["games"] + 6)
    Results(tmp_path).verify()


@pytest.mark.parametrize(
    ("games", "top", "message"),
    [
        (0, None, "--extend must be from 1"),
        (4, 1, "--top must be from 2"),
        (4, 2, "Raise it to 3 or more"),
    ],
)
def test_a_stage_that_cannot_be_played_is_refused(tmp_path, games, top, message):
    before = finish(start(tmp_path, FIELD, [], games_per_bot=1, seats=4, house={"house"}))
    with pytest.raises(BadInput, match=message):
        extend(tmp_path, games, top)
    assert Results(tmp_path).standings() == before


def test_an_unfinished_league_is_not_extended(tmp_path):
    with pytest.raises(BadInput, match="Finish it with"):
        extend(start(tmp_path, FIELD, []), 4, None)
