"""What a report contains, what it must not contain, and where it may be written."""

import json
import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from doubloon_common.errors import BadInput
from doubloon_server.log import LogEntry
from doubloon_tournaments import NotVerified, Results
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.league.amend import disqualify
from doubloon_tournaments.report.folder import FILE_LIST, staged_report_folder
from doubloon_tournaments.report.replays import replay_data
from doubloon_tournaments.report.site import write_report
from doubloon_tournaments.store import Competition, Store, StoredBot
from doubloon_tournaments.store.secret import new_secret
from tests.commands import doubloon, write
from tests.tournaments.report.stores import PRIVATE, league

SHORT = {"rounds": [2, 2]}
SEED = 918273645


def report(folder, out=None, replays=100):
    with Store.open(folder) as store:
        return write_report(store, out, replays)


def files(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    failed = StoredBot(4, "broken", failure=f"No module named {PRIVATE}", source=PRIVATE)
    folder = tmp_path_factory.mktemp("site") / "league"
    league(folder, "skull-king", 3, SHORT, names=list("abcd"), faults={2: 3}, seed=None, more=[failed])
    disqualify(folder, "d", "Shared <code> with c")
    with Store.open(folder) as store, store.writing():
        store.logs.add(0, [LogEntry(1, 1, f"{PRIVATE} log\n")])
    report(folder)
    return folder


def test_nothing_private_is_in_any_byte_of_a_report(results):
    assert PRIVATE.encode() in (results / "results.sqlite").read_bytes()
    for name, content in files(results / "report").items():
        assert PRIVATE.encode() not in content, name
        assert results.parent.name.encode() not in content, name


def test_a_bot_that_failed_is_not_counted_among_those_that_played(results):
    assert "among 4 bots" in (results / "report/index.html").read_text(encoding="utf-8")


def test_the_sentences_on_a_bots_page_are_set_apart(tmp_path):
    owned = StoredBot(3, "d", hash="f" * 64, owner="ann", failure="It did not start.")
    league(tmp_path / "r", "skull-king", 3, SHORT, names=list("abc"), more=[owned])
    page = (report(tmp_path / "r", replays=0).index.parent / "bots/3.html").read_text(encoding="utf-8")
    assert "ann</bdi>. Version" in " ".join(page.split())


def test_the_front_page_has_the_amendments_commitment_and_protections(results):
    page = " ".join((results / "report/index.html").read_text(encoding="utf-8").split())
    [commitment] = Results(results).standings()["commitments"]
    assert commitment["hash"] in page
    assert commitment["secret"] in page
    assert "Shared &lt;code&gt; with c" in page
    assert ">failed<" in page
    assert '"enforced"> A bot has no network' in page
    assert "Not in force: A bot has one core" in page
    assert "of 12 of the 12 games" in page


def test_the_list_of_replays_has_the_order_that_it_claims(results, tmp_path):
    page = (report(results, tmp_path, replays=9).index.parent / "replays.html").read_text(encoding="utf-8")
    games = [int(game) for game in re.findall(r"games/(\d+)\.html", page)]
    assert "in order of number" in page
    assert (len(games), games) == (9, sorted(games))


def test_a_share_of_wins_is_not_called_wins_which_is_a_count_everywhere_else(results):
    for name in "index.html", "bots/0.html":
        page = (results / "report" / name).read_text(encoding="utf-8")
        assert ">Win rate<" in page
        assert ">Wins<" not in page


def test_head_to_head_says_that_two_losers_of_skull_are_not_compared(results, tmp_path):
    skull = report(league(tmp_path / "r", "skull", 3, games_per_bot=12), replays=0).index.parent
    for name in "index.html", "bots/0.html":
        assert "only if one of them won" in (skull / name).read_text(encoding="utf-8")
        assert "only if one of them won" not in (results / "report" / name).read_text(encoding="utf-8")


def test_every_address_is_relative_and_leads_to_a_file(results):
    for page in (results / "report").rglob("*.html"):
        for address in re.findall(r'(?:href|src)="([^"#?]+)', page.read_text(encoding="utf-8")):
            assert not address.startswith("/")
            assert (page.parent / address).is_file(), (page, address)


def test_the_download_is_taken_by_the_commands_that_read_results(results, tmp_path):
    shutil.copy(results / "report/games.sqlite", tmp_path)
    verified = doubloon("verify", "games.sqlite", "--json", cwd=tmp_path).json
    assert (verified["verified"], verified["games"]) == (True, 12)
    assert "forfeits" in doubloon("replay", "games.sqlite", 2, cwd=tmp_path).out
    theirs, ours = Results(tmp_path / "games.sqlite"), Results(results)
    assert theirs.standings()["standings"][:-1] == ours.standings()["standings"][:-1]
    assert len(list(theirs.games())) == 12
    assert [file.name for file in tmp_path.iterdir()] == ["games.sqlite"]


def test_a_download_with_a_changed_score_does_not_verify(results, tmp_path):
    copy = shutil.copy(results / "report/games.sqlite", tmp_path)
    with closing(sqlite3.connect(copy)) as connection, connection:
        connection.execute("UPDATE seats SET score = score + 10 WHERE game = 3 AND seat = 0")
    with pytest.raises(NotVerified, match=r"^Game 3"):
        Results(copy).verify()
    with pytest.raises(BadInput, match="Game 3 is damaged"):
        report(tmp_path / "games.sqlite")


@pytest.mark.parametrize("seed", [None, SEED])
def test_an_unfinished_league_shows_no_secret_and_no_deal_that_is_still_in_play(tmp_path, seed):
    folder = league(
        tmp_path / "league", "skull-king", 3, SHORT, games_per_bot=9, only=[1, 2, 4, 5, 6, 7], seed=seed
    )
    written = report(folder)
    assert (written.finished, written.download, written.games) == (False, None, 6)
    site = files(folder / "report")
    assert sorted(name for name in site if name.startswith("games")) == [
        "games.html",
        *(f"games/{game}.html" for game in (4, 5, 6)),
    ]
    listed = json.loads(site["lists/games-0.js"].partition(b"=")[2].rstrip(b";\r\n"))
    assert [game for game, _, _ in listed] == [4, 5, 6]
    with Store.open(folder) as store:
        [segment] = store.segments()
        with pytest.raises(BadInput, match="every seating"):
            replay_data(store, 2)
    hidden = [segment.secret.hex(), str(SEED), *([segment.commitment] if seed else [])]
    assert not [secret for secret in hidden for content in site.values() if secret.encode() in content]


def test_a_late_entry_takes_the_shared_seed_and_the_download_out_of_a_report(tmp_path):
    folder = league(tmp_path / "league", "skull-king", 3, SHORT, seed=SEED)
    assert str(SEED) in report(folder).index.read_text(encoding="utf-8")
    with Store.open(folder) as store:
        late = store.add_segment(new_secret(SEED), SEED)
        store.schedule_segment(late.id, store.segments()[0].schedule, ())
    assert report(folder).replays == 3
    site = files(folder / "report")
    assert "games.sqlite" not in site
    assert str(SEED).encode() not in site["index.html"]
    assert late.secret.hex().encode() not in site["index.html"]


def test_a_league_that_has_no_bots_yet_has_a_report_of_its_commitment(results, tmp_path):
    with Store.open(results) as other:
        competition = Competition("league", "Early", other.competition.setup, Limits())
    with Store.create(tmp_path, competition, new_secret(None), None, early=True) as store:
        page = write_report(store, None, 10).index.read_text(encoding="utf-8")
        assert store.segments()[0].commitment in page


def test_a_match_has_a_report_too(tmp_path):
    flags = ("--games", 3, "--jobs", 1, "--move-time", "30s", "--startup-time", "170s", "--out", "match")
    doubloon("match", "skull", "random", "random", *flags, cwd=tmp_path)
    assert doubloon("report", "match", "--replays", 2, "--json", cwd=tmp_path).json == {
        "index": "match/report/index.html",
        "games": 3,
        "replays": 2,
        "finished": True,
        "download": "match/report/games.sqlite",
    }
    assert Results(tmp_path / "match/report/games.sqlite").verify() is None
    output = doubloon("report", "match", "--out", "my site", cwd=tmp_path).out
    assert output.splitlines()[-1] == f"Open {(tmp_path / 'my site/index.html').as_uri()}"


def test_a_rebuild_replaces_the_report_and_keeps_what_was_put_beside_it(results, tmp_path):
    report(results, tmp_path)
    own = [write(tmp_path / name, "mine") for name in ("CNAME", "games/notes.html")]
    assert report(results, tmp_path, replays=3).replays == 3
    assert len(list((tmp_path / "games").iterdir())) == 3 + 1
    assert [file.read_text() for file in own] == ["mine", "mine"]


@pytest.mark.parametrize(
    ("name", "out", "cause"),
    [
        ("index.html", ".", "not a report"),
        ("file", "file", "is a file"),
        ("file", "file/below", "Cannot write"),
        (FILE_LIST, ".", "changed after the report was written"),
    ],
)
def test_nothing_else_is_overwritten(results, tmp_path, name, out, cause):
    write(tmp_path / name, "mine")
    with pytest.raises(BadInput, match=cause):
        report(results, tmp_path / out)
    assert files(tmp_path) == {name: b"mine"}


def test_a_file_in_the_way_leaves_the_earlier_report_as_it_was(results, tmp_path):
    report(results, tmp_path, replays=0)
    write(tmp_path / "games/1.html", "mine")
    before = files(tmp_path)
    with pytest.raises(BadInput, match="not part of the earlier report"):
        report(results, tmp_path)
    assert files(tmp_path) == before


def test_a_list_of_files_cannot_reach_outside_its_report(results, tmp_path):
    precious = write(tmp_path / "precious", "mine")
    report(results, tmp_path / "site", replays=0)
    with (tmp_path / "site" / FILE_LIST).open("a") as listing:
        listing.write("../precious\n")
    with pytest.raises(BadInput, match="changed after the report was written"):
        report(results, tmp_path / "site")
    assert precious.exists()


def test_two_reports_are_not_written_to_one_folder_at_once(results, tmp_path):
    with staged_report_folder(tmp_path), pytest.raises(BadInput, match="Another report"):
        report(results, tmp_path)


@pytest.mark.parametrize("replays", [-1, 10_001])
def test_the_number_of_replays_has_limits(results, replays):
    with pytest.raises(BadInput, match="from 0 to 10,000"):
        report(results, replays=replays)
