"""Runs a contest from `init` to `verify`, with the real commands, the real server and the sandbox."""

import hashlib
import shutil
from datetime import UTC, datetime, timedelta, timezone

import pytest

from doubloon_tournaments import Results
from tests.commands import doubloon, write, write_bot
from tests.tournaments.contest.contests import CONTEST_TOML, change_settings, serving, zipped

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("bwrap"), reason="It needs bubblewrap: sudo apt install bubblewrap"),
]
NUMPY = "import numpy\nassert (numpy.ones((200, 200)) @ numpy.ones((200, 200)))[0, 0] == 200"
PROCESSES = """
    import multiprocessing
    if __name__ == "__main__":
        with multiprocessing.Pool(2) as pool:
            assert pool.map(abs, [-1, -2]) == [1, 2]
"""


def test_a_contest_runs_from_init_to_verified_finals(tmp_path):
    def run(*arguments, **options):
        return doubloon(*arguments, cwd=tmp_path, **options)

    def submit(name, bot, *more, **options):
        return run("submit", server.url, bot, "--token", tokens[name], *more, **options)

    cup = tmp_path / "cup"
    commitment = run("contest", "init", cup, "--game", "skull-king", "--json").json["commitment"]
    write(cup / "contest.toml", CONTEST_TOML.replace('sandbox = "off"', ""))
    change_settings(cup, games_per_hour=0)
    write_bot(tmp_path / "ada.py", top=NUMPY)
    write_bot(tmp_path / "bob" / "bot.py", top=PROCESSES)
    write_bot(tmp_path / "cy.py", top=f"assert not os.path.exists({str(cup)!r})")
    write_bot(tmp_path / "cy-2.py", top="print('second')")
    write_bot(tmp_path / "broken.py", top="import no_such_module")
    write_bot(tmp_path / "dies.py", top="print('dying', flush=True)", bid="os._exit(7)")

    with serving(cup, env={"TZ": "<-11>11"}) as server:
        names = "ada", "bob", "cy"
        tokens = {
            name: run("contest", "invite", cup, name, "--json").json["token"] for name in (*names, "dee")
        }
        assert commitment in server.request("/").text
        assert "2999-01-01 18:00 +05:30" in server.request("/").text
        sent = {"ada": "ada.py", "bob": "bob", "cy": "cy.py"}
        hashes = {name: submit(name, bot, "--json").json["hash"] for name, bot in sent.items()}
        assert "no_such_module" in submit("ada", "broken.py", status=1).out
        verdict = submit("dee", "dies.py", status=1).out
        assert verdict.count("exited with code 7") == 1
        assert "before that:\n    dying\n" in verdict
        assert server.upload(tokens["bob"], zipped({"notes.txt": "no bot"})).json["status"] == "refused"
        assert {name: server.row(name)["hash"] for name in names} == hashes
        hashes["cy"] = submit("cy", "cy-2.py", "--json").json["hash"]

        change_settings(cup, games_per_hour=100_000)
        server.wait_until(lambda: all(server.row(name)["rank"] for name in names))
        assert (server.row("cy")["version"], server.row("cy")["hash"]) == (2, hashes["cy"])
        assert not any(server.row(name)["faults"] for name in names)

        # The server's own clock reads many hours before this.
        passed = datetime.now(UTC).astimezone(timezone(timedelta(hours=13)))
        change_settings(cup, deadline=passed.isoformat(timespec="seconds"))
        assert "+13:00" in submit("cy", "cy.py", status=2).err
        assert "no active version" in submit("dee", "cy.py", status=2).err
        assert server.request("/api/v1/me/versions/1/activate", tokens["cy"], method="POST").status == 403

        league = server.request("/api/v1/me/leagues", tokens["cy"]).json["leagues"][0]["id"]
        (tmp_path / "game.json").write_bytes(server.request(f"/api/v1/leagues/{league}/games/1").body)
        (tmp_path / "league.sqlite").write_bytes(
            server.request(f"/api/v1/leagues/{league}/games.sqlite").body
        )
        run("replay", "game.json", "--seat", "cy v2", "--bot", "cy-2.py")
        assert Results(tmp_path / "league.sqlite").verify() is None

        assert server.request("/api/v1/me/finals", tokens["cy"]).status == 404
        played = run("contest", "finals", cup, "--jobs", 1, "--json")
        assert "dee has no bot that passed" in played.err
        finals = played.json
        assert {row["bot"]: row["hash"] for row in finals["standings"] if row["rank"]} == hashes
        assert not any(row["faults"] for row in finals["standings"])
        [deals] = finals["commitments"]
        assert hashlib.sha256(bytes.fromhex(deals["secret"])).hexdigest() == commitment
        assert deals["before_entries"]
        assert "network" in deals["protections"]
        assert deals["secret"] in server.request("/finals/").text
        assert server.request("/api/v1/standings").json["finished"]
        assert "/me/finals" in server.request("/me", tokens["cy"]).text
        assert "second\n" in server.request("/me/finals", tokens["cy"]).text
        assert server.request("/api/v1/me/finals", tokens["ada"]).json["log"] == []

        run("contest", "disqualify", cup, "bob", "--reason", "Late fee unpaid")
        assert "Late fee unpaid" in server.request("/finals/").text
        assert server.row("bob")["status"] == "disqualified"
        (tmp_path / "finals.sqlite").write_bytes(server.request("/finals/games.sqlite").body)
    assert Results(tmp_path / "finals.sqlite").verify() is None
    run("verify", cup / "finals")
    assert not any(token in server.log.read_text() for token in tokens.values())
