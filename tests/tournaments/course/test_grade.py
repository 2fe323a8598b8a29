"""Grading, with real bots in the sandbox."""

import random
import shutil
import signal
from collections import Counter
from types import SimpleNamespace

import pytest

from doubloon_bots import sample_bots
from doubloon_rules.record import SeatResult
from doubloon_tournaments.course.marks import TeamGame, measure_lead, verdict_on
from doubloon_tournaments.store import Store
from tests.browser import chromium, watched_page
from tests.commands import TIMEOUT, doubloon, start_doubloon, wait_until, write
from tests.tournaments.cluster.machines import Machines
from tests.tournaments.course.courses import bot_code, read_rows, write_course
from tests.tournaments.leagues import everything_played, stored_games

needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="The sandbox needs bubblewrap.")
GRADE = "grade skull-king course --out marks --seats 2 --rule rounds=2,3 --time-bank 120 --startup-time 120"
# It bids illegally if its process has had these ten cards before, which by chance would never happen.
REMEMBERS = bot_code(
    "99 if view.round == 1 and (view.hand in seen or seen.add(view.hand)) else 0", top="seen = set()"
)
RAISES = bot_code("{}['<script>alert(1)</script>']")


def simulated(rng, chance_to_win, deals):
    """Games of four seats in which only the winner's place counts, as in Skull."""
    for deal in range(deals):
        for seat in range(4):
            winner = seat if rng.random() < chance_to_win else (seat + rng.randint(1, 3)) % 4
            results = [SeatResult(0, 1 + (other != winner), 0, other == winner, ()) for other in range(4)]
            yield TeamGame(0, deal, seat, SimpleNamespace(results=results))


def test_an_equal_bot_is_seldom_said_to_win_or_to_lose():
    rng = random.Random(1)
    verdicts = Counter(verdict_on(measure_lead(list(simulated(rng, 0.25, 25)))) for _ in range(200))
    assert verdicts["yes"] <= 10
    assert verdicts["no"] <= 10


@pytest.mark.parametrize(
    ("chance", "deals", "verdict"),
    [(0.5, 50, "yes"), (1, 50, "yes"), (0.1, 50, "no"), (0, 50, "no"), (1, 1, "undecided")],
)
def test_a_clear_lead_gets_its_verdict(chance, deals, verdict):
    assert verdict_on(measure_lead(list(simulated(random.Random(1), chance, deals)))) == verdict


def cards_and_seats(folder):
    """Returns the shuffles that each bot played, in order, with its seat in each game."""
    played = {}
    with Store.open(folder / "marks") as store:
        for game in store.games.read():
            shuffles = tuple(store.games.record(game.id).shuffles.values())
            for seat, result in enumerate(game.seats):
                played.setdefault(result.bot, []).append((shuffles, seat))
    return played


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """A course that was stopped, got a changed bot and a late one, and was then graded to its end."""
    folder = tmp_path_factory.mktemp("graded")
    bots = {"changes": REMEMBERS, "raises": RAISES, "broken": "import nothing_here"}
    write_course(folder, bots | {"tardy": None, "absent": None})
    words = *GRADE.replace("2,3", "10,2").split(), "--games", 19, "--jobs", 1
    with start_doubloon(*words, cwd=folder) as process:
        wait_until(lambda: stored_games(folder / "marks"))
        process.send_signal(signal.SIGINT)
        assert "same command" in process.communicate(timeout=TIMEOUT)[1]
    before = everything_played(folder / "marks")
    assert stored_games(folder / "marks") < 40
    write_course(folder, bots | {"changes": bot_code("1"), "tardy": bot_code(), "absent": None})
    people = folder / "course/people.csv"
    write(people, people.read_text().replace("Student 4", "=1+1"))
    output = doubloon(*words, "--json", cwd=folder).json
    assert set(before) < set(everything_played(folder / "marks"))
    return SimpleNamespace(folder=folder, words=words, bots={bot["bot"]: bot for bot in output["bots"]})


@pytest.mark.slow
@needs_sandbox
class TestAGradedCourse:
    def test_all_play_the_same_deals_and_seats_but_later_work_never_does(self, graded):
        played = cards_and_seats(graded.folder)
        assert played["changes"] == played["raises"]
        assert played["changes-2"] == played["tardy"]
        assert len(set(played["changes"])) == len(set(played["tardy"])) == 20
        assert not set(played["changes"]) & set(played["tardy"])

    def test_no_process_sees_a_deal_twice(self, graded):
        with Store.open(graded.folder / "marks") as store:
            games = [game for game in store.games.read() if "changes" in [seat.bot for seat in game.seats]]
            assert [store.games.record(game.id).faults for game in games] == [{}] * 20

    def test_the_cards_do_not_depend_on_the_bots(self, graded):
        with Store.open(graded.folder / "marks") as store:
            assert all(store.deal_secret(segment) == segment.secret for segment in store.segments())

    def test_the_games_verify_and_are_not_played_again(self, graded):
        doubloon(*graded.words, cwd=graded.folder)
        assert doubloon("verify", "marks", "--json", cwd=graded.folder).json["games"] == 80

    def test_other_settings_are_refused(self, graded):
        assert "setting of games" in doubloon(*graded.words, "--games", 40, cwd=graded.folder, status=2).err

    def test_everyone_has_a_row(self, graded):
        raises, broken, _, absent = (
            list(row.values()) for row in read_rows(graded.folder / "marks/marks.csv")[1:]
        )
        assert raises == ["Student 1", "raises", "graded", "no", "0", "20"]
        assert broken == ["Student 2", "broken", "failed", "no", "0", "0"]
        assert absent == ["'=1+1", "absent", "missing", "", "", ""]

    def test_a_page_needs_no_other_file_and_shows_only_its_own_team(self, graded):
        expected = {
            "raises": "KeyError: '<script>alert(1)</script>'",
            "broken": "If nothing_here is your own file",
            "tardy": "as tardy saw it",
        }
        with chromium() as browser:
            for alias, words in expected.items():
                address = (graded.folder / f"marks/feedback/{alias}.html").as_uri()
                with watched_page(browser, address) as page:
                    page.goto(address)
                    text = page.text_content("body")
                assert words in text
                assert not [other for other in [*graded.bots, "Student"] if other != alias and other in text]


@pytest.mark.slow
@needs_sandbox
def test_a_course_whose_only_bot_is_broken_can_be_graded_once_it_is_fixed(tmp_path):
    for code, status in ("(", "failed"), (bot_code(), "graded"):
        write_course(tmp_path, {"only": code})
        [bot] = doubloon(*GRADE.split(), "--games", 2, "--json", cwd=tmp_path).json["bots"]
        assert bot["status"] == status
    assert doubloon("verify", "marks", "--json", cwd=tmp_path).json["games"] == 2


@pytest.mark.slow
@needs_sandbox
def test_skull_is_graded_on_a_cluster(tmp_path):
    write_course(tmp_path, {"only": sample_bots("skull")["random"].read_text(encoding="utf-8")})
    words = "grade skull course --out marks --seats 3 --games 6 --time-bank 120 --startup-time 120"
    with Machines(tmp_path) as machines:
        machines.run_only("worker")
        doubloon(*words.split(), "--cluster", machines.cluster.path, cwd=tmp_path)
    assert [game["worker"] for game in doubloon("games", "marks", "--json", cwd=tmp_path).json_lines] == [
        "worker"
    ] * 6
    assert "How it plays beside" in (tmp_path / "marks/feedback/only.html").read_text(encoding="utf-8")
