import stat
import zipfile
from datetime import UTC, datetime

import pytest

from doubloon_tournaments.contest import entrants, submissions, versions
from doubloon_tournaments.contest.errors import Forbidden, NotFound, TooManyRequests
from doubloon_tournaments.entrant_tools.check_result import CheckResult
from doubloon_tournaments.launch.bot_store import build_folder, frozen_folder
from doubloon_tournaments.store import StoredBot
from tests.tournaments.contest.contests import (
    accepted_without_check,
    admitter_for,
    change_settings,
    invited,
    received,
    zipped,
)

CODE = "print('a bot')\n"


@pytest.fixture
def ada(contest, database):
    return invited(contest, database, "ada")


def receive(contest, entrant, data):
    (contest.folder.parent / "bot.zip").write_bytes(data)
    return submissions.receive(contest, entrant, contest.folder.parent / "bot.zip", datetime.now(UTC))


def active(database):
    return entrants.entrant_named(database, "ada").version


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize(
    "files",
    [
        {"my bot/bot.py": CODE, "my bot/data/a.txt": "a"},
        {"bot.py": CODE, "data/a.txt": "a", ".DS_Store": "x", "__MACOSX/._bot.py": "x"},
        {"mine\\bot.py": CODE, "mine\\data\\a.txt": "a", "mine\\Thumbs.db": "x"},
    ],
    ids=["one top folder", "macOS", "Windows"],
)
def test_a_zip_as_people_make_it_is_the_same_bot(contest, ada, files):
    plain = receive(contest, ada, zipped({"bot.py": CODE, "data/a.txt": "a"}))
    found = receive(contest, ada, zipped(files))
    assert (found.status, found.hash) == ("waiting", plain.hash)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (zipped({"bot.py": CODE, "zeros": bytes(5_000_000)}), "larger than the limit of 200 KB"),
        (zipped({"bot.py": CODE, link("data"): "elsewhere"}), "is a link"),
        (zipped({"bot.py": CODE, "../out.py": CODE}), "leads out of it"),
        (CODE.encode(), "not a zip"),
        (b"", "not a zip"),
    ],
    ids=["bomb", "link", "dots", "no zip", "empty"],
)
def test_a_bad_zip_is_refused_on_arrival(contest, database, ada, data, reason):
    found = receive(contest, ada, data)
    assert found.status == "refused"
    assert reason in found.reason
    assert not submissions.waiting(database)


def test_a_bot_that_faults_in_its_check_leaves_the_earlier_version_playing(contest, database, ada, pool):
    accepted_without_check(contest, database, ada)
    broken = received(contest, ada, bid="print('about to divide'); 1 / 0")
    verdict = submissions.check(contest, database, broken.id, admitter_for(contest), pool)
    submissions.record_verdict(contest, database, broken.id, verdict)
    found = submissions.own_submission(database, ada, broken.id)
    assert (found.status, found.version, active(database)) == ("faulty", None, 1)
    assert "ZeroDivisionError" in found.reason
    assert "about to divide" in found.log
    assert not list(contest.scratch.iterdir())


def test_the_same_code_again_is_the_same_version(contest, database, ada):
    for comment in "# one", "# two", "# one":
        accepted_without_check(contest, database, ada, top=comment)
    assert [(v.version, v.active) for v in versions.versions_of(database, ada)] == [(2, False), (1, True)]


def test_going_back_wins_over_a_submission_that_was_still_waiting(contest, database, ada):
    accepted_without_check(contest, database, ada, top="# one")
    accepted_without_check(contest, database, ada, top="# two")
    third = received(contest, ada, top="# three")
    versions.activate_version(contest, database, ada, 1)
    submissions.record_verdict(contest, database, third.id, CheckResult("ada", third.hash))
    assert active(database) == 1
    accepted_without_check(contest, database, ada, top="# four")
    assert active(database) == 4
    with pytest.raises(NotFound):
        versions.activate_version(contest, database, ada, 5)


def test_the_days_submissions_run_out_and_come_back(contest, database, ada):
    change_settings(contest.folder, submissions_per_day=2)
    submissions.mark_unchecked(database, received(contest, ada).id)
    oldest = received(contest, ada)
    receive(contest, ada, b"no zip")
    with pytest.raises(TooManyRequests, match=r"the 2 submissions .* can submit again at .* \+05:30"):
        received(contest, ada)
    database.execute(
        "UPDATE submissions SET received_at = '2001-01-01T00:00:00+00:00' WHERE id = ?", (oldest.id,)
    )
    assert received(contest, ada).status == "waiting"


def test_after_the_deadline_only_what_came_in_time_changes_the_version(contest, database, ada):
    accepted_without_check(contest, database, ada)
    in_time = received(contest, ada, top="# in time")
    change_settings(contest.folder, deadline="2001-01-01T09:00:00-08:00")
    with pytest.raises(Forbidden, match="2001-01-01 09:00 -08:00"):
        received(contest, ada, top="# late")
    submissions.record_verdict(contest, database, in_time.id, CheckResult("ada", in_time.hash))
    with pytest.raises(Forbidden):
        versions.activate_version(contest, database, ada, 1)
    assert active(database) == 2


def test_a_disqualified_entrant_is_told_why(contest, database, ada):
    entrants.disqualify(database, "ada", "Two accounts.")
    with pytest.raises(Forbidden, match="Two accounts"):
        received(contest, ada)


def test_a_retired_version_keeps_its_code_and_loses_its_build(contest, database, ada):
    old = accepted_without_check(contest, database, ada, top="# one")
    admitter_for(contest).spec_of(StoredBot(0, "ada", hash=old.hash))
    accepted_without_check(contest, database, ada, top="# one")
    assert build_folder(contest.bot_store, old.hash).exists()
    accepted_without_check(contest, database, ada, top="# two")
    assert not build_folder(contest.bot_store, old.hash).exists()
    assert frozen_folder(contest.bot_store, old.hash).exists()
