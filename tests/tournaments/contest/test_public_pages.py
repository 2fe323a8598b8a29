"""The pages for a newcomer and a spectator, and "Your bot", after two ladder leagues."""

import html
import io
import re
import zipfile
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import pytest

from doubloon_tournaments.contest import entrants, profiles, starters
from doubloon_tournaments.contest.rater import Rater
from doubloon_tournaments.contest.versions import admit_house_bots
from doubloon_tournaments.contest.web import api, layout
from doubloon_tournaments.contest.web.layout import entrant_address
from doubloon_tournaments.launch.toolchains import Toolchain
from tests.commands import write
from tests.tournaments.contest.contests import (
    accepted_without_check,
    admitter_for,
    change_settings,
    invited,
    make_contest,
    play_next,
    serving,
)

ADA = "<b>a/d?a#</b> 100%"
TALKS = "print('SAID', view.hand, '<i>')"


@pytest.fixture(scope="module")
def site(tmp_path_factory, pool):
    contest = make_contest(tmp_path_factory.mktemp("public") / "cup", games_per_hour=10**8)
    with contest.database() as database:
        tokens = {name: entrants.invite(contest, database, name)[1] for name in (ADA, "hasty", "idle")}
        admit_house_bots(database, contest.settings.house, admitter_for(contest), pool)
        rater, ada = Rater(), entrants.entrant_named(database, ADA)
        for lines in {}, {"bid": TALKS}:
            accepted_without_check(contest, database, ada, **lines)
            play_next(contest, database, pool)
            rater.refit(database, "random")
    change_settings(contest.folder, games_per_hour=0)
    with serving(contest.folder) as server:
        yield SimpleNamespace(contest=contest, request=server.request, ada=tokens[ADA], tokens=tokens)


def words(response):
    assert response.status < 500
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", response.text)).split())


def upload(site, token, name, content):
    part = (
        f'--b\r\nContent-Disposition: form-data; name="bot"; filename="{name}"\r\n\r\n{content}\r\n--b--\r\n'
    )
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    return site.request("/me/submissions", token, method="POST", body=part.encode(), headers=headers)


def test_every_link_of_the_public_pages_works(site):
    pages = "/", "/start", "/rules", "/leagues", "/leagues/1", "/leagues/1/games/1", entrant_address(ADA)
    links = {
        html.unescape(link)
        for page in pages
        for link in re.findall(r'(?:href|src)="(/[^"#]*)', site.request(page).text)
    }
    assert {entrant_address(ADA), "/entrants/idle", "/entrants/random", "/start/python.zip"} <= links
    assert {link for link in links if site.request(link).status not in (200, 303)} == set()


def test_a_starter_is_offered_only_if_the_host_can_build_and_run_it(site, monkeypatch):
    usable = [Toolchain(program, "1") for program in ("python", "g++", "java")]
    monkeypatch.setattr(starters, "usable_toolchains", lambda sandbox: usable)
    assert list(starters.offered_starters(site.contest)) == ["python", "cpp"]
    assert site.request("/start?language=cobol").status == site.request("/start/cobol.zip").status == 404


def test_the_example_is_the_starter_that_the_page_shows(site):
    example = site.request("/start/bot.py").text
    assert " ".join(example.split()) in words(site.request("/start"))
    assert (
        zipfile.ZipFile(io.BytesIO(site.request("/start/python.zip").body)).read("my_bot/bot.py").decode()
        == example
    )


def test_the_organizers_pages_and_news_are_shown_with_raw_html_as_text(site):
    pages = site.contest.folder / "pages"
    write(pages / "index.md", "Welcome <script>x</script>. See [prizes](our-prizes.md) ![logo](logo.png)")
    (pages / "our-prizes.md").write_bytes("\ufeff# Préis\r\n\r\nA <b>cup</b>\r\n".encode())
    (pages / "binary.md").write_bytes(bytes(range(256)))
    for name in "logo.png", "notes.txt", ".draft.md":
        write(pages / name, "text")
    with site.contest.database() as database:
        news = "2030-01-02T03:04:00+00:00", "<u>Open</u>", "**Now** <hr> [more](our-prizes.md#cup)"
        database.execute("INSERT INTO announcements (posted_at, title, body) VALUES (?,?,?)", news)
    front = site.request("/")
    assert "Welcome <script>x</script>." in words(front)
    assert 'src="/pages/logo.png"' in front.text
    assert '<a href="/pages/our-prizes"><bdi>Préis</bdi>' in front.text
    assert site.request("/pages/our-prizes.md").headers["Location"] == "/pages/our-prizes"
    assert "A <b>cup</b>" in words(site.request("/pages/our-prizes"))
    for page in front, site.request("/news"):
        assert "2030-01-02 03:04 UTC <u>Open</u> Now <hr>" in words(page)
        assert 'href="/pages/our-prizes.md#cup"' in page.text
    assert site.request("/pages/logo.png").status == 200
    for name in "binary", "notes.txt", ".draft", "..%2fcontest.toml":
        assert site.request(f"/pages/{name}").status == 404
    write(pages / "our-prizes.md", "Changed")
    assert "Our prizes Changed" in words(site.request("/pages/our-prizes"))


def test_an_entrants_page_marks_each_version_and_counts_every_game(site):
    page = site.request(entrant_address(ADA))
    assert re.findall(r'class="version"[^>]*>(v\d)', page.text)[-1] == "v2"
    assert page.text.count('class="new-version"') == 2
    games = [game for n in (1, 2) for game in site.request(f"/api/v1/leagues/{n}").json["results"]]
    places = [{seat["bot"] == "random": seat["place"] for seat in game["seats"]} for game in games]
    above, below = (sum(place[house] < place[not house] for place in places) for house in (False, True))
    assert f"random {above} {len(games) - above - below} {below} " in words(page)
    assert "<b>a/d" not in page.text
    assert site.request("/entrants/random-2").status == 200
    assert site.request("/entrants/idle-2").status == 404


def test_the_anchors_fixed_rating_is_given_no_chart_or_interval(site):
    page = words(site.request("/entrants/random"))
    assert "1500 fixed, as the anchor" in page
    assert "Rating over time" not in page


def test_the_ladder_has_no_axis_while_only_the_anchor_is_rated(site):
    ladder = api.standings(site.contest)
    alone = replace(ladder, standings=[row for row in ladder.standings if row.bot == ladder.anchor])
    table = partial(layout.page, site.contest, "ladder-table.html", about=api.about(site.contest))
    assert b"<text" in table(ladder=ladder).body
    assert b"<text" not in table(ladder=alone).body


def test_a_long_history_is_thinned_and_keeps_the_end_of_each_version(contest, database):
    ada = invited(contest, database, "ada")
    for lines in {}, {"bid": TALKS}:
        accepted_without_check(contest, database, ada, **lines)
    rows = [(1 + (league > 3001), league, "2030-01-01T00:00:00+00:00", league) for league in range(1, 5001)]
    database.execute("BEGIN")
    database.executemany("INSERT INTO rating_history (version, league, at, elo) VALUES (?,?,?,?)", rows)
    points = profiles.rating_history(database, ada.id)
    assert len(points) == profiles.MAX_RATING_POINTS + 1
    assert {point.version: point.elo for point in points} == {1: 3001, 2: 5000}


def test_the_ladder_shows_the_figure_that_orders_it_and_why_a_bot_is_unrated(site):
    front = site.request("/")
    [row] = [row for row in site.request("/api/v1/standings").json["standings"] if row["bot"] == ADA]
    low = "\N{EN DASH}" if row["elo_low"] is None else f"{row['elo_low']:.0f}"
    assert f"version 2 {low} {row['elo']:.0f}" in words(front)
    assert "idle No bot has passed its check yet." in words(front)
    assert "tag bad" not in front.text


def test_a_log_is_shown_one_game_at_a_time_and_only_to_its_author(site):
    log = site.request("/api/v1/me/leagues/2", site.ada).json["log"]
    printed = "".join(entry["text"] for entry in log if entry["game"] == 2).splitlines()
    page = site.request("/me/leagues/2/games/2", site.ada)
    assert [html.unescape(text) for text in re.findall(r"<pre>(SAID.*)</pre>", page.text)] == printed != []
    assert "/me/leagues/2/games/2#seat=" in site.request("/me/leagues/2", site.ada).text
    assert "SAID" not in site.request("/leagues/2/games/2", site.ada).text
    assert site.request("/me/leagues/2/games/2", site.tokens["idle"]).status == 404
    assert site.request("/me/leagues/2/games/999", site.ada).status == 404


def test_a_replays_command_has_the_entrants_own_seat(site):
    for game in site.request("/api/v1/leagues/2").json["results"][:2]:
        seat = [seat["bot"] for seat in game["seats"]].index(f"{ADA} v2")
        assert f"--seat {seat} --bot" in words(site.request(f"/leagues/2/games/{game['id']}", site.ada))


def test_the_finals_cannot_be_watched_before_they_are_public(site):
    for path in "/watch", "/watch/1", "/me/finals/games/1":
        assert site.request(path, site.ada).status == 404


def test_a_refused_upload_shows_the_form_again_and_can_be_reloaded(site):
    refused = upload(site, site.ada, "bot.zip", "no zip")
    assert (refused.status, 'id="upload"' in refused.text) == (400, True)
    assert "The upload is not a zip." in words(refused)
    assert "curl" not in refused.text
    for path, parent in ("/me/submissions", "/me"), ("/me/versions/1/activate", "/me"), ("/sign-out", "/"):
        assert site.request(path, site.ada).headers["Location"] == parent
    assert site.request("/api/v1/submissions", site.ada).status == 405


def test_a_form_sent_twice_is_one_submission_under_its_files_name(site):
    token = site.tokens["hasty"]
    first, again = (upload(site, token, "my <bot>.py", "import no_such_module") for _ in range(2))
    assert first.headers["Location"] == again.headers["Location"]
    assert upload(site, token, "other.py", "import other").headers["Location"] != first.headers["Location"]
    assert site.request("/api/v1/me", token).json["submissions_left"] == 18
    assert "my <bot>.py" in words(site.request("/me", token))
    assert "Its files bot.py" in words(site.request(first.headers["Location"], token))


def test_a_limit_of_one_submission_is_worded_in_the_singular(site):
    change_settings(site.contest.folder, submissions_per_day=1)
    try:
        assert "used the 1 submission that" in words(site.request("/me", site.ada))
    finally:
        change_settings(site.contest.folder, submissions_per_day=20)
