import pytest

from doubloon_rules.registry import Setup
from doubloon_server.progress import DecisionsMade, GamesStored, RunObserver
from doubloon_server.sitting_spec import Sitting
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.launch.entries import Entry
from doubloon_tournaments.match.plan import Match
from doubloon_tournaments.match.run import play_match
from doubloon_tournaments.runner.pool import LocalPool
from doubloon_tournaments.runner.run import RunOptions
from doubloon_tournaments.schedule import match_schedule
from tests.commands import write_bot


class Diary(RunObserver):
    def __init__(self):
        self.news = []

    def notify(self, event):
        if isinstance(event, DecisionsMade) and event.count:
            self.news.append("progress")
        elif isinstance(event, GamesStored):
            self.news.append([game.game_id for game in event.games])


@pytest.mark.slow
def test_bots_that_use_up_a_sittings_time_show_progress_and_are_stored_block_by_block(tmp_path, monkeypatch):
    """Sittings are given no time at all, so that here every game outlasts one, as slow bots' games do."""
    monkeypatch.setattr(Sitting, "seconds", 0)
    # A sitting lasts at least five times its start-up, which this bot's first move outlasts too.
    pause = "if view.round == 1: time.sleep(6 * (time.time() - psutil.Process().create_time() + 1))"
    write_bot(tmp_path / "slow.py", top="import psutil", bid=pause)
    entries = [Entry("slow", "slow.py", tmp_path), Entry("random", "random")]
    setup = Setup.read("skull-king", 2, {"rounds": [1]})
    match = Match(setup, Limits(move_time=3600), entries, match_schedule(2, 100))
    diary = Diary()
    with LocalPool(2, RunObserver()) as pool:
        options = RunOptions(enough=lambda _: sum(isinstance(item, list) for item in diary.news) == 2)
        play_match(match, tmp_path / "r", pool, diary, options)
    assert diary.news[0] == "progress"
    assert [1] in diary.news or [2] in diary.news
    assert all(len(item) == 1 for item in diary.news if isinstance(item, list))
