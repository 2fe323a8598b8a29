"""Made-up results at two seats, drawn from known strengths, and held against choix."""

import math
from random import Random

import choix
import pytest

from doubloon_tournaments.contest import entrants, ladder, rater
from doubloon_tournaments.contest.rater import Rater
from doubloon_tournaments.contest.standings import ladder_standings
from doubloon_tournaments.contest.versions import enter_version
from doubloon_tournaments.store.database import transaction
from tests.tournaments.contest.contests import invited

GAMES = 32


class MadeUp:
    def __init__(self, contest, database):
        self.contest, self.database, self.random = contest, database, Random(1)
        self.strengths, self.wins, self.leagues = {}, [], 0
        database.execute("PRAGMA synchronous = OFF")
        database.execute("INSERT INTO entrants (name, house, invited_at) VALUES ('random', 1, '')")
        self.anchor = self.version("random", 1500)

    def version(self, name, elo):
        found = self.database.execute("SELECT id FROM entrants WHERE name = ?", (name,)).fetchone()
        entrant = found[0] if found else invited(self.contest, self.database, name).id
        version = enter_version(self.database, entrant, f"{len(self.strengths):064x}", {})
        self.database.execute("UPDATE entrants SET active = ? WHERE id = ?", (version, entrant))
        self.strengths[version] = elo
        return version

    def league(self, *pair, games=GAMES):
        self.leagues += 1
        league, database = self.leagues, self.database
        chance = 1 / (1 + 10 ** ((self.strengths[pair[1]] - self.strengths[pair[0]]) / 400))
        with transaction(database):
            database.execute("INSERT INTO leagues VALUES (?,0,?,?,'',NULL)", (league, games, league))
            for bot, version in enumerate(pair):
                database.execute("INSERT INTO lineups VALUES (?,?,'',?,0)", (league, bot, version))
                database.execute("UPDATE versions SET games = games + ? WHERE id = ?", (games, version))
            for game in range(games):
                winner = int(self.random.random() > chance)
                self.wins.append((pair[winner], pair[1 - winner]))
                seats = [(league, game + 1, bot, game // 2 + 1, bot, 1 + (bot != winner)) for bot in (0, 1)]
                database.executemany("INSERT INTO seats VALUES (?,?,?,?,?,0,?,1,NULL,NULL)", seats)

    def elos(self):
        return dict(self.database.execute("SELECT id, elo FROM versions").fetchall())

    def reference(self, without=None):
        wins = [(a - 1, b - 1) for a, b in self.wins if without not in (a, b)]
        fitted = choix.ilsr_pairwise(len(self.strengths), wins, alpha=1e-6)
        return {
            v: 1500 + (fitted[v - 1] - fitted[self.anchor - 1]) * 400 / math.log(10) for v in self.strengths
        }

    def rows(self):
        return {row.bot: row for row in ladder_standings(self.contest, self.database).standings}


@pytest.fixture
def made_up(contest, database):
    return MadeUp(contest, database)


def test_a_retired_version_still_links_its_rivals_to_the_anchor(made_up, database):
    old, bob = made_up.version("ada", 1600), made_up.version("bob", 1700)
    for _ in range(10):
        made_up.league(old, made_up.anchor)
        made_up.league(old, bob)
    made_up.version("ada", 1000)
    Rater().refit(database, "random")
    assert made_up.rows()["bob"].elo == pytest.approx(made_up.reference()[bob], abs=3)
    assert made_up.rows()["ada"].status == "unrated"


def test_a_disqualified_entrants_games_stop_counting(made_up, database):
    ada, cheat, fitter = made_up.version("ada", 1500), made_up.version("cheat", 1500), Rater()
    for strength, rival in ((1500, None), (1000, ada), (2000, made_up.anchor)) * 5:
        made_up.strengths[cheat] = strength
        made_up.league(*((cheat, rival) if rival else (ada, made_up.anchor)))
    fitter.refit(database, "random")
    assert made_up.rows()["ada"].elo > 1600
    entrants.disqualify(database, "cheat", "It threw games.")
    fitter.refit(database, "random")
    assert made_up.rows()["ada"].elo == pytest.approx(made_up.reference(without=cheat)[ada], abs=2)
    assert (made_up.rows()["cheat"].status, made_up.rows()["cheat"].elo) == ("disqualified", None)


def test_a_hundred_versions_are_rated_in_a_small_fit_much_as_in_a_whole_one(made_up, database, monkeypatch):
    sizes, real_fit = [], rater.fit
    monkeypatch.setattr(rater, "ROOM", 20)
    monkeypatch.setattr(
        rater, "fit", lambda pairs, anchor: sizes.append(pairs.bots) or real_fit(pairs, anchor=anchor)
    )
    fitter, random = Rater(retired_apart=5), made_up.random
    active = {name: made_up.version(name, 1500) for name in "abcd"}
    first = active["a"]
    for turn in range(100):
        name = "abcd"[turn % 4]
        for rival in (*(version for other, version in active.items() if other != name), made_up.anchor):
            made_up.league(active[name], rival)
        if turn % 20 == 0:
            fitter.refit(database, "random")
        if turn < 96:
            active[name] = made_up.version(name, random.gauss(1600, 80))
    database.execute("UPDATE entrants SET active = ? WHERE name = 'a'", (first,))
    made_up.league(first, active["b"])
    fitter.refit(database, "random")
    elos, reference = made_up.elos(), made_up.reference()
    assert max(sizes) < 70
    for version in first, active["b"], active["c"], active["d"]:
        assert elos[version] == pytest.approx(reference[version], abs=10)


def test_reading_only_the_new_leagues_gives_what_reading_all_does(made_up, database):
    fitter, field = Rater(), [made_up.anchor]
    for name in "abc":
        field.append(made_up.version(name, 1550))
        made_up.league(*field[-2:])
        fitter.refit(database, "random")
    stepwise = made_up.elos()
    database.execute("UPDATE versions SET elo = NULL")
    Rater().refit(database, "random")
    assert made_up.elos() == pytest.approx(stepwise, abs=0.01)


def test_a_lucky_start_ranks_below_a_proven_bot_and_a_sure_loser_is_not_chased(made_up, database):
    made_up.league(made_up.version("lucky", 2500), made_up.anchor, games=4)
    proven, loser = made_up.version("proven", 1600), made_up.version("loser", -5000)
    for _ in range(10):
        made_up.league(proven, made_up.anchor)
        made_up.league(loser, made_up.anchor)
    Rater().refit(database, "random")
    rows = made_up.rows()
    assert rows["lucky"].elo > rows["proven"].elo
    assert [rows[name].rank for name in ("proven", "lucky", "loser", "random")] == [1, 2, 3, None]
    assert rows["loser"].elo_low is None
    seated = []
    for _ in range(30):
        database.execute("UPDATE leagues SET opened = 0")
        league = ladder.open_next(made_up.contest, database, made_up.random)
        database.execute("UPDATE leagues SET published = id")
        seated += [
            name for [name] in database.execute("SELECT name FROM lineups WHERE league = ?", (league,))
        ]
    assert seated.count("loser v1") < 1.5 * seated.count("proven v1")
