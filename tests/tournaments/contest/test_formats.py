"""A contest of each format is kept under formats/, with the standings that it had. None is ever edited."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

from doubloon_rules.errors import BadInput
from doubloon_tournaments import Results
from doubloon_tournaments.contest import archive, entrants, submissions
from doubloon_tournaments.contest.folder import BOOKS, Contest
from doubloon_tournaments.contest.rater import Rater
from doubloon_tournaments.contest.standings import ladder_standings

KEPT = Path(__file__).with_name("formats")


@pytest.mark.parametrize("version", range(1, BOOKS.format + 1))
def test_a_contest_of_every_format_opens_whole(tmp_path, version):
    shutil.unpack_archive(KEPT / str(version) / "contest.zip", tmp_path)
    then = json.loads((KEPT / str(version) / "then.json").read_text())
    contest = Contest(tmp_path)
    with contest.books() as books:
        books.execute("UPDATE versions SET elo = NULL")
        Rater().refit(books, contest.terms.anchor)
        rows = ladder_standings(contest, books).standings
        for now, row in zip(map(asdict, rows), then["standings"], strict=True):
            assert {key: now[key] for key in row} == row | {"elo": pytest.approx(row["elo"], abs=0.01)}
        ada = entrants.holder_of(books, then["token"])
        assert [found.status for found in submissions.submissions_of(books, ada, 9)] == ["refused", "passed"]
        assert archive.own_record(contest, books, ada, 1).log[0].text == "ahoy\n"
    assert Results(contest.league(1)).verify() is None


def test_a_newer_format_is_refused(contest, books):
    books.execute("PRAGMA user_version = 99")
    with pytest.raises(BadInput, match="has format 99"):
        Contest(contest.folder)
