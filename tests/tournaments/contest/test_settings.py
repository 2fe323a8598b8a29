import re
from datetime import UTC, datetime

import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.cli.like import conditions_like
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.contest.folder import Contest
from doubloon_tournaments.contest.settings import format_deadline, read_settings, starter_file
from doubloon_tournaments.store import Store
from tests.tournaments.contest.contests import change_settings, invited, received


@pytest.mark.parametrize("game", ["skull-king", "skull"])
def test_a_new_contest_is_open_sandboxed_and_committed(tmp_path, game):
    contest = Contest.create(tmp_path / 'the "cup" 🏆', game)
    settings = contest.settings
    assert (settings.name, settings.setup.game, settings.sandbox) == ('the "cup" 🏆', game, "required")
    assert settings.deadline > datetime.now(UTC)
    with Store.open(contest.finals) as finals:
        [segment] = finals.segments()
    assert segment.committed_early
    assert segment.commitment == contest.commitment


def test_the_defaults_in_the_comments_are_the_real_ones(tmp_path):
    contest = Contest.create(tmp_path / "cup", "skull-king")
    file = contest.folder / "contest.toml"
    before = contest.settings.setup
    text, settings = re.subn(r"(?m)^# (?!sandbox|champion)(\w+ = )", r"\1", file.read_text())
    file.write_text(text)
    assert settings > 10
    assert (read_settings(file).setup, read_settings(file).conditions.limits) == (before, Limits())


def test_init_overwrites_nothing(contest):
    with pytest.raises(BadInput, match="already holds something"):
        Contest.create(contest.folder, "skull")
    assert Contest(contest.folder).commitment == contest.commitment


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("2031-03-01T18:00:00+05:30", "2031-03-01 18:00 +05:30"),
        ("2031-03-01 12:30:00Z", "2031-03-01 12:30 +00:00"),
        ('" 2031-03-01 04:30-08:00 "', "2031-03-01 04:30 -08:00"),
        ('"2031-03-01 13:30 +01:00"', "2031-03-01 13:30 +01:00"),
    ],
)
def test_a_deadline_is_one_moment_and_keeps_its_offset(contest, written, shown):
    change_settings(contest.folder, deadline=written)
    deadline = Contest(contest.folder).settings.deadline
    assert deadline == datetime(2031, 3, 1, 12, 30, tzinfo=UTC)
    assert format_deadline(deadline) == shown


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"deadline": "2031-03-01T18:00:00"}, r"line 4: .*offset from UTC.*2031-03-01T18:00:00\+01:00"),
        ({"deadline": "2031-03-01"}, "needs a time and its offset"),
        ({"deadline": '"01/03/2031"'}, "'01/03/2031' is not a deadline"),
        ({"sandbox": '"auto"'}, "The choices are: required, off"),
        ({"name": '"Cup"\nregistration = "opne"'}, "Did you mean 'open'"),
        ({"name": '"Cup"\nregistration = "code"'}, "line 2: Registration by code needs a code"),
        ({"name": '"Cup"\nteam_size = 0'}, "from 1 to 50"),
        ({"games_per_bot": "8\n[[stages]]\nkeep = 2"}, r"line \d+: .*Write \[\[finals.stages\]\]"),
        ({"name": '"Cup"\ngames_per_bot = 8'}, r"line 2: .*belongs under \[finals\]"),
        ({"name": '"Cup"\nhold = true'}, r"line 2: .*belongs under \[finals\]"),
        ({"games_per_bot": '8\n[bots]\nours = "random"'}, r"List them under \[house\]"),
        ({"submissions_per_day": 0}, "from 1 to 1,000"),
        ({"disk": 5}, "line 9: disk must be a size with its unit"),
        ({"games_per_bot": "8\ngame_per_hour = 1"}, "Unknown key 'game_per_hour'"),
        ({"name": '"Cup"\nanchor = "randon"'}, "Did you mean 'random'"),
    ],
)
def test_a_mistake_is_named_with_its_fix(contest, setting, message):
    change_settings(contest.folder, **setting)
    with pytest.raises(BadInput, match=message):
        Contest(contest.folder)


def test_an_open_contest_follows_its_file_but_not_into_a_mistake(contest, caplog):
    change_settings(contest.folder, submissions_per_day=3)
    assert contest.settings.submissions_per_day == 3
    change_settings(contest.folder, submissions_per_day="many")
    assert contest.settings.submissions_per_day == 3
    assert "contest.toml was ignored" in caplog.text
    (contest.folder / "contest.toml").write_text(starter_file("Cup", "skull"))
    assert contest.settings.setup.game == "skull-king"
    assert "restart" in caplog.text


def test_the_first_submission_fixes_the_rules_but_not_the_limits(contest, database):
    change_settings(contest.folder, rounds="[3]")
    received(contest, invited(contest, database, "ada"))
    change_settings(contest.folder, time_bank='"1s"')
    assert Contest(contest.folder).settings.conditions.limits.time_bank == 1
    change_settings(contest.folder, rounds="[4]")
    with pytest.raises(BadInput, match=r"rounds cannot change .* back to \[3\]"):
        Contest(contest.folder)


def test_like_takes_a_contests_file(contest):
    found = conditions_like(str(contest.folder / "contest.toml"), "skull-king")
    assert (found.seats, found.rules, found.limits.time_bank) == (2, {"rounds": [2, 2]}, 120)


def test_a_folder_that_was_there_before_is_made_private_too(tmp_path):
    tmp_path.chmod(0o755)
    Contest.create(tmp_path, "skull")
    assert tmp_path.stat().st_mode & 0o777 == 0o700
