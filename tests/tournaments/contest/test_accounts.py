"""Tests of signing up and signing in, against one real server whose registration is open."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest import actions, entrants, people
from doubloon_tournaments.contest.client import Client
from doubloon_tournaments.contest.web import account_pages, rate_limits, sign_in_pages
from doubloon_tournaments.contest.web.cookies import cookie_name
from tests.commands import wait_until
from tests.tournaments.contest.browsers import PASSWORD, Browser, set_top_level, text_of
from tests.tournaments.contest.contests import make_contest, serving, zipped
from tests.tournaments.contest.test_entrants import command


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    contest = make_contest(tmp_path_factory.mktemp("accounts") / "cup", games_per_hour=0)
    set_top_level(contest.folder, registration="open", team_size=2)
    with serving(contest.folder) as server:
        yield server


def signed_up(server, name, **fields):
    browser = Browser(server)
    assert browser.sign_up(name, **fields).status == 303
    return browser


def invitation(server, name):
    with server.contest.database() as database:
        return entrants.invite(server.contest, database, name)[1]


def test_members_submit_for_their_team_with_tokens_of_their_own(server, tmp_path):
    ada = signed_up(server, "<b>ada", team="Oslo")
    bob = signed_up(server, "bob", join=ada.join_code())
    old, tokens = ada.new_token(), [ada.new_token(), bob.new_token()]
    (tmp_path / "bot.zip").write_bytes(zipped({"notes.txt": "No bot."}))
    submission = Client(server.url, tokens[0]).send(tmp_path / "bot.zip")
    account = server.request("/api/v1/me", tokens[1]).json
    assert (account["name"], account["submissions"][0]["id"]) == ("Oslo", submission["id"])
    assert server.request("/api/v1/me", old).status == 401
    assert "&lt;b&gt;ada" in bob.get("/account").text
    assert "ada" not in Browser(server).get("/entrants/Oslo").text


def test_no_password_token_or_session_is_stored_or_logged(server):
    browser = signed_up(server, "discreet")
    secrets = PASSWORD, browser.new_token(), browser.cookie.partition("=")[2]
    files = *server.contest.folder.glob("contest.sqlite*"), server.log
    stored = b"".join(file.read_bytes() for file in files)
    assert b"$argon2id$" in stored
    assert not [secret for secret in secrets if secret.encode() in stored]


def test_a_session_and_a_persons_token_cannot_stand_in_for_each_other(server):
    browser = signed_up(server, "separate")
    token = browser.new_token()
    assert server.request("/api/v1/me", browser.cookie.partition("=")[2]).status == 401
    assert server.request("/me", token).status == 303
    assert "only for the API" in text_of(Browser(server).post("/sign-in", token=token))


def test_only_as_many_join_at_once_as_the_team_has_room_for(server):
    code = signed_up(server, "captain").join_code()
    with ThreadPoolExecutor(4) as threads:
        browsers = {f"mate {number}": Browser(server) for number in range(4)}
        statuses = threads.map(lambda name: browsers[name].sign_up(name, join=code).status, browsers)
    assert sorted(statuses) == [303, 403, 403, 403]


def test_a_refused_form_keeps_what_was_typed_except_the_password(server):
    refused = Browser(server).sign_up('"><i>', team="Typed team", password="tiny-pw")
    assert (refused.status, text_of(refused)) == (400, "Choose a password of 8 to 200 characters.")
    assert 'value="Typed team"' in refused.text
    assert "<i>" not in refused.text
    assert "tiny-pw" not in refused.text


@pytest.mark.parametrize("body", ["", "name=%ff%00&password=%ed%a0%80aaaaaaaa", b"\xff=&&=", "token=%00"])
def test_a_malformed_form_is_refused(server, body):
    assert [Browser(server).send("POST", path, body).status for path in ("/sign-in", "/sign-up")] == [
        401,
        400,
    ]


def test_signing_in_forgives_the_names_case_and_does_not_say_who_has_an_account(server):
    signed_up(server, "Zoë", password="caf\u00e9 au lait")
    browser = Browser(server)
    assert text_of(browser.sign_in("Zoë")) == text_of(browser.sign_in("nobody"))
    assert not browser.is_signed_in
    browser.sign_in(" ZOE\u0308", "cafe\u0301 au lait")
    assert browser.is_signed_in


def test_signing_in_or_out_ends_the_session_that_the_browser_had(server):
    browser = signed_up(server, "restless")
    for step in lambda: browser.sign_in("restless"), lambda: browser.post("/sign-out"):
        copy = Browser(server, browser.cookie)
        assert copy.is_signed_in
        step()
        assert not copy.is_signed_in


def test_other_browsers_can_be_signed_out(server):
    here, there, stranger = signed_up(server, "roaming"), Browser(server), signed_up(server, "bystander")
    there.sign_in("roaming")
    here.post("/account/sessions/end")
    assert [each.is_signed_in for each in (here, there, stranger)] == [True, False, True]


def test_a_new_password_needs_the_old_one_and_revokes_what_that_gave(server):
    here, there = signed_up(server, "careful"), Browser(server)
    there.sign_in("careful")
    token = there.new_token()
    assert here.post("/account/password", current="a wrong one", password="a better one").status == 403
    assert here.post("/account/password", current=PASSWORD, password="a better one").status == 303
    assert (here.is_signed_in, there.is_signed_in) == (True, False)
    assert server.request("/api/v1/me", token).status == 401
    assert [there.sign_in("careful", each).status for each in (PASSWORD, "a better one")] == [401, 303]


def test_a_cookie_that_holds_a_token_is_exchanged_for_a_session(server):
    token = invitation(server, "veteran")
    browser = Browser(server, f"{cookie_name(server.contest)}={token}")
    assert browser.get("/me").status == 200
    assert token not in browser.cookie
    assert browser.is_signed_in
    assert browser.post("/account/token").status == 403
    command("token", server.contest.folder, "veteran")
    assert not browser.is_signed_in


def test_signing_in_leads_back_to_the_page_but_never_to_another_site(server):
    browser, token = Browser(server), invitation(server, "traveller")
    form = browser.get(browser.get("/me?before=7").headers["Location"])
    assert 'name="next" value="/me?before=7"' in form.text

    def arrival(target):
        return browser.post("/sign-in", token=token, next=target).headers["Location"]

    assert arrival("/me?before=7") == "/me?before=7"
    foreign = "//a.example", "/\\a.example", "/\t/a.example", "https://a.example", "javascript:0", "/\r\nA: b"
    assert set(map(arrival, foreign)) == {"/me"}


def test_an_upload_sent_while_signed_out_is_said_to_be_lost(server):
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    answer = Browser(server).send("POST", "/me/submissions", "--b--", headers)
    assert answer.status == 401
    assert "your upload was not received" in text_of(answer)


def test_an_upload_is_refused_if_its_token_is_revoked_meanwhile(server):
    browser, data = signed_up(server, "slow"), zipped({"notes.txt": "No bot."})
    with server.connect() as connection:
        headers = {"Authorization": f"Bearer {browser.new_token()}", "Content-Length": len(data)}
        connection.request("POST", "/api/v1/submissions", headers=headers)
        wait_until(lambda: list(server.contest.scratch.glob("*/bot.zip")))
        browser.new_token()
        connection.send(data)
        assert connection.getresponse().status == 401


def test_someone_without_a_team_is_led_to_the_form_for_one(server):
    browser = signed_up(server, "drifter")
    browser.post("/account/team/leave")
    assert browser.get("/me").headers["Location"] == "/account"
    assert server.request("/api/v1/me", browser.new_token()).status == 403
    assert 'value="drifter"' in browser.post("/account/team", team="drifter").text
    assert browser.post("/account/team", team="Settled").status == 303
    assert "Settled" in browser.get("/me").text


def test_the_pages_that_ask_for_a_token_or_offer_a_team_lead_to_the_account_page(server):
    assert 'href="/account#token"' in Browser(server).get("/start").text
    assert 'href="/account"' in Browser(server).get("/sign-up?join=abcd").text


def test_a_team_is_not_offered_a_public_page_before_it_is_approved(server):
    browser = signed_up(server, "hopeful")
    assert "/entrants/hopeful" in browser.get("/me").text
    with server.contest.database() as database:
        database.execute("UPDATE entrants SET approved = 0 WHERE name = 'hopeful'")
    assert "/entrants/hopeful" not in browser.get("/me").text


def test_no_other_site_can_post_a_form(server):
    browser = signed_up(server, "target")
    routes = *sign_in_pages.router.routes, *account_pages.router.routes
    paths = [route.path for route in routes if "POST" in route.methods]
    assert {browser.send("POST", path, "", {"Origin": "https://a.example"}).status for path in paths} == {403}


def test_an_organizer_chooses_a_password_with_a_link_that_works_once(server):
    def link(*flags):
        return json.loads(command("admin", server.contest.folder, "Grace", "--json", *flags))["link"]

    old, new = link(), link("--url", "cup.example.org/start")
    assert new.startswith("https://cup.example.org/password/")
    browser, path = Browser(server), urlsplit(new).path
    assert browser.sign_in("Grace", "").status == 401
    assert [browser.get(urlsplit(each).path).status for each in (old, new)] == [404, 200]
    assert browser.post(path, password="short").status == 400
    assert browser.post(path, password=PASSWORD).headers["Location"] == "/admin"
    assert Browser(server).post(path, password="another one").status == 404
    assert path not in server.log.read_text()
    assert browser.is_signed_in
    assert link("--remove") is None
    assert not browser.is_signed_in
    with server.contest.database() as database:
        assert actions.recent_actions(database, 1)[0].what == "Removed the organizer Grace."


def test_a_name_that_a_stranger_took_is_not_made_an_organizer(server):
    signed_up(server, "admin")
    with pytest.raises(BadInput, match="Someone has signed up as admin"):
        command("admin", server.contest.folder, "Admin")
    with pytest.raises(BadInput, match="No organizer is called"):
        command("admin", server.contest.folder, "Admin", "--remove")


def test_a_reset_link_signs_out_whoever_had_the_old_password(server):
    thief = signed_up(server, "forgetful")
    with server.contest.database() as database:
        link = people.new_password_link(database, people.person_named(database, "forgetful"))
    assert Browser(server).post(link, password="a better one").headers["Location"] == "/me"
    assert not thief.is_signed_in


def test_guessing_a_password_shuts_out_neither_its_owner_nor_the_guessers_classmates(server):
    owner, classmate, guesser = signed_up(server, "victim"), signed_up(server, "classmate"), Browser(server)
    allowed = rate_limits.GUESSES_FROM_ADDRESS.rate.amount
    with ThreadPoolExecutor(4) as threads:
        statuses = threads.map(lambda number: guesser.sign_in("victim", number).status, range(allowed + 2))
    assert sorted(statuses) == [401] * allowed + [429] * 2
    refused = guesser.sign_in("Victim")
    assert (refused.status, "Try again in" in text_of(refused)) == (429, True)
    assert int(refused.headers["Retry-After"]) > 0
    classmate.address = guesser.address
    assert (owner.sign_in("victim").status, classmate.sign_in("classmate").status) == (303, 303)
