"""Ratings of simulated two-seat results, drawn from known strengths and compared with choix."""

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


class SimulatedLadder:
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
def simulated(contest, database):
    return SimulatedLadder(contest, database)


def test_a_retired_version_still_links_its_rivals_to_the_anchor(simulated, database):
    old, bob = simulated.version("ada", 1600), simulated.version("bob", 1700)
    for _ in range(10):
        simulated.league(old, simulated.anchor)
        simulated.league(old, bob)
    simulated.version("ada", 1000)
    Rater().refit(database, "random")
    assert simulated.rows()["bob"].elo == pytest.approx(simulated.reference()[bob], abs=3)
    assert simulated.rows()["ada"].status == "unrated"


def test_a_disqualified_entrants_games_stop_counting(simulated, database):
    ada, cheat, ladder_rater = simulated.version("ada", 1500), simulated.version("cheat", 1500), Rater()
    for strength, rival in ((1500, None), (1000, ada), (2000, simulated.anchor)) * 5:
        simulated.strengths[cheat] = strength
        simulated.league(*((cheat, rival) if rival else (ada, simulated.anchor)))
    ladder_rater.refit(database, "random")
    assert simulated.rows()["ada"].elo > 1600
    entrants.disqualify(database, "cheat", "It threw games.")
    ladder_rater.refit(database, "random")
    assert simulated.rows()["ada"].elo == pytest.approx(simulated.reference(without=cheat)[ada], abs=2)
    assert (simulated.rows()["cheat"].status, simulated.rows()["cheat"].elo) == ("disqualified", None)


def test_a_hundred_versions_are_rated_in_a_small_fit_much_as_in_a_whole_one(simulated, database, monkeypatch):
    sizes, real_fit = [], rater.fit
    monkeypatch.setattr(rater, "SPARE_INDICES", 20)
    monkeypatch.setattr(
        rater, "fit", lambda pairs, anchor: sizes.append(pairs.bots) or real_fit(pairs, anchor=anchor)
    )
    ladder_rater, random = Rater(max_retired=5), simulated.random
    active = {name: simulated.version(name, 1500) for name in "abcd"}
    first = active["a"]
    for turn in range(100):
        name = "abcd"[turn % 4]
        for rival in (*(version for other, version in active.items() if other != name), simulated.anchor):
            simulated.league(active[name], rival)
        if turn % 20 == 0:
            ladder_rater.refit(database, "random")
        if turn < 96:
            active[name] = simulated.version(name, random.gauss(1600, 80))
    database.execute("UPDATE entrants SET active = ? WHERE name = 'a'", (first,))
    simulated.league(first, active["b"])
    ladder_rater.refit(database, "random")
    elos, reference = simulated.elos(), simulated.reference()
    assert max(sizes) < 70
    for version in first, active["b"], active["c"], active["d"]:
        assert elos[version] == pytest.approx(reference[version], abs=10)


def test_reading_only_the_new_leagues_gives_what_reading_all_does(simulated, database):
    ladder_rater, field = Rater(), [simulated.anchor]
    for name in "abc":
        field.append(simulated.version(name, 1550))
        simulated.league(*field[-2:])
        ladder_rater.refit(database, "random")
    stepwise = simulated.elos()
    database.execute("UPDATE versions SET elo = NULL")
    Rater().refit(database, "random")
    assert simulated.elos() == pytest.approx(stepwise, abs=0.01)


def test_a_lucky_start_ranks_below_a_proven_bot_and_a_sure_loser_is_not_chased(simulated, database):
    simulated.league(simulated.version("lucky", 2500), simulated.anchor, games=4)
    proven, loser = simulated.version("proven", 1600), simulated.version("loser", -5000)
    for _ in range(10):
        simulated.league(proven, simulated.anchor)
        simulated.league(loser, simulated.anchor)
    Rater().refit(database, "random")
    rows = simulated.rows()
    assert rows["lucky"].elo > rows["proven"].elo
    assert [rows[name].rank for name in ("proven", "lucky", "loser", "random")] == [1, 2, 3, None]
    assert rows["loser"].elo_low is None
    seated = []
    for _ in range(30):
        database.execute("UPDATE leagues SET opened = 0")
        league = ladder.open_next(simulated.contest, database, simulated.random)
        database.execute("UPDATE leagues SET published = id")
        seated += [
            name for [name] in database.execute("SELECT name FROM lineups WHERE league = ?", (league,))
        ]
    assert seated.count("loser v1") < 1.5 * seated.count("proven v1")
