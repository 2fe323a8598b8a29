from random import Random

import pytest

from doubloon_tournaments import Results
from doubloon_tournaments.contest import ladder, league_queries, versions
from doubloon_tournaments.contest.errors import Gone, NotFound
from doubloon_tournaments.contest.rater import Rater
from doubloon_tournaments.contest.standings import ladder_standings
from doubloon_tournaments.launch.bot_store import build_folder, frozen_folder
from doubloon_tournaments.store import Store
from tests.tournaments.contest.contests import accepted_without_check, change_settings, invited, play_next

pytestmark = pytest.mark.usefixtures("house")


def ladder_row(contest, database, name):
    Rater().refit(database, "random")
    return next(row for row in ladder_standings(contest, database).standings if row.bot == name)


def test_a_league_keeps_the_version_that_it_opened_with_and_the_next_is_rated_afresh(contest, database, pool):
    ada = invited(contest, database, "ada")
    old = accepted_without_check(contest, database, ada, top="print('the old one')")
    league = ladder.open_next(contest, database, Random(1))
    new = accepted_without_check(contest, database, ada, top="print('the new one')")
    for hidden in (
        league_queries.league_results,
        lambda database, league: league_queries.own_record(contest, ada, league),
    ):
        with pytest.raises(NotFound):
            hidden(database, league)

    ladder.play(contest, database, league, "off", pool)
    with Store.open(contest.league_folder(league)) as store:
        played = {(seat.bot, seat.hash) for game in store.games.read() for seat in game.seats}
    assert {bot for bot in played if bot[0] != "random"} == {("ada v1", old.hash)}
    assert {entry.text for entry in league_queries.own_record(contest, ada, league).log} == {"the old one\n"}
    assert Results(contest.league_folder(league)).verify() is None
    row = ladder_row(contest, database, "ada")
    assert (row.hash, row.status, row.games) == (new.hash, "unrated", 0)

    versions.activate_version(contest, database, ada, 1)
    assert (ladder_row(contest, database, "ada").rank, ladder_row(contest, database, "random").elo) == (
        1,
        1500,
    )


def test_leagues_share_one_build_and_the_oldest_are_deleted_but_keep_their_results(contest, database, pool):
    ada = invited(contest, database, "ada")
    bot = accepted_without_check(contest, database, ada)
    first = play_next(contest, database, pool)
    mark = build_folder(contest.bot_store, bot.hash) / "bot" / "built once"
    mark.touch()
    results = league_queries.league_results(database, first).results
    with Store.open(contest.league_folder(first)) as store:
        secret = store.segments()[0].secret
    change_settings(
        contest.folder, disk=f'"{(contest.league_folder(first) / "results.sqlite").stat().st_size * 1.5}B"'
    )

    second = play_next(contest, database, pool)
    assert mark.exists()
    assert [path.name for path in contest.league_folder(first).parent.iterdir()] == [str(second)]
    assert not list(contest.league_folder(second).rglob("*.py"))
    with league_queries.league_store(contest, second) as store:
        assert store.segments()[0].secret != secret
        assert ladder_row(contest, database, "ada").games == len(results) + store.games.count()
    with pytest.raises(Gone):
        league_queries.own_record(contest, ada, first)
    assert league_queries.league_results(database, first).results == results


@pytest.mark.slow
def test_a_bot_that_always_crashes_is_benched_and_told_why(contest, database, pool):
    ada = invited(contest, database, "ada")
    accepted_without_check(contest, database, ada, bid="os._exit(7)")
    league = play_next(contest, database, pool)
    row = ladder_row(contest, database, "ada")
    assert (row.status, row.rank) == ("failed", None)
    assert "forfeited all 10 games of a ladder league (10 crash)" in row.reason
    assert "7" in league_queries.own_record(contest, ada, league).faults[0].message
    assert ladder.open_next(contest, database, Random(1)) is None
    accepted_without_check(contest, database, ada, bid="os._exit(7)")
    assert ladder.open_next(contest, database, Random(1)) == league + 1


def test_a_bot_that_cannot_be_built_again_stops_nothing_and_rates_nobody(contest, database, pool):
    bot = accepted_without_check(contest, database, invited(contest, database, "ada"))
    (frozen_folder(contest.bot_store, bot.hash) / "bot.py").write_text("damaged")
    play_next(contest, database, pool)
    assert "could not be built again" in ladder_row(contest, database, "ada").reason
    assert ladder_row(contest, database, "random").status == "unrated"
    assert {bot.bot: bot.faults for bot in league_queries.published_league(database, 1).bots} == {
        "random": {},
        "ada v1": {"startup": 10},
    }


def test_the_pages_of_leagues_lead_through_all_of_them_and_no_further(database):
    for league in range(1, 2 * league_queries.PAGE_SIZE + 1):
        database.execute("INSERT INTO leagues VALUES (?,0,0,?,'',NULL)", (league, league))
    first = league_queries.recent_leagues(database)
    second = league_queries.recent_leagues(database, first.next_before)
    assert [league.id for league in first.leagues + second.leagues] == list(
        range(2 * league_queries.PAGE_SIZE, 0, -1)
    )
    assert second.next_before is None


@pytest.mark.parametrize(
    "setting", [{"games_per_hour": 1}, {"games_per_hour": 0}, {"deadline": "2001-01-01T00:00:00Z"}], ids=str
)
def test_no_league_opens_before_it_is_due_or_after_the_deadline(contest, database, setting):
    for name in "ada", "bob":
        accepted_without_check(contest, database, invited(contest, database, name))
    assert ladder.open_next(contest, database, Random(1)) == 1
    database.execute("UPDATE leagues SET opened = opened - 60")
    before = (contest.folder / "contest.toml").read_text()
    change_settings(contest.folder, **setting)
    assert ladder.open_next(contest, database, Random(1)) is None
    (contest.folder / "contest.toml").write_text(before)
    assert ladder.open_next(contest, database, Random(1)) == 2
