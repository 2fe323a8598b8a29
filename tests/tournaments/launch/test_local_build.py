import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from doubloon_server.progress import RunObserver
from doubloon_tournaments.entrant_tools.pack import pack_bot
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.source import content_hash, in_place_program
from tests.commands import doubloon
from tests.tournaments.launch.bots import write_folder, write_zip


class Notices(RunObserver):
    def __init__(self):
        self.texts = []

    def notify(self, event):
        self.texts.append(event.text)


def bot_files(build="cp bot.in bot && mkdir -p out && cp bot.in out/copy", protocol="lines", more=""):
    manifest = f'protocol = "{protocol}"\nbuild = {json.dumps(["sh", "-c", build])}\nrun = ["./bot"]\n{more}'
    return {"bot.toml": manifest, "bot.in": "first"}


def notices(source, **options):
    """Readies the bot to play in place, and returns all that the user is told."""
    observer = Notices()
    in_place_program(source, {}, source.path.with_name("scratch"), observer, **options)
    return "\n".join(observer.texts)


@pytest.mark.parametrize("more", ["", 'exclude = ["./bot"]'])
def test_a_bot_is_built_only_when_it_has_changed(tmp_path, more):
    source = write_folder(tmp_path / "mine", bot_files(more=more))
    assert notices(source).startswith("Building mine: sh -c")
    os.utime(source.path / "bot.in", (1, 1))
    assert notices(source) == ""
    for change in (
        lambda: write_folder(source.path, {"bot.in": "other"}),
        lambda: write_folder(source.path, {"bot": "built by hand"}),
        (source.path / "bot").unlink,
    ):
        change()
        assert "Building" in notices(source)
        assert (source.path / "bot").read_text() == "other"
        assert notices(source) == ""


@pytest.mark.parametrize("ending", ["", "; exit 1"])
def test_what_a_build_writes_is_in_neither_the_hash_nor_the_zip(tmp_path, ending):
    source = write_folder(tmp_path / "mine", bot_files(f"cp bot.in bot; mkdir -p out; date >out/log{ending}"))
    before = content_hash(source)
    for _ in range(2):
        if ending:
            with pytest.raises(BotRefused):
                notices(source)
        else:
            notices(source)
    assert (source.path / "out/log").exists()
    packed = pack_bot(str(source.path), tmp_path / "mine.zip", 1 << 20)
    assert (content_hash(source), packed.hash, packed.files) == (before, before, ["bot.in", "bot.toml"])


def test_the_authors_files_stay_in_the_zip_even_if_a_build_wrote_them(tmp_path):
    files = bot_files("cp bot.in bot; echo generated >table.h; echo tidied >bot.in")
    source = write_folder(tmp_path / "mine", files)
    notices(source)
    write_folder(source.path, {"table.h": "edited"})
    assert pack_bot(str(source.path), tmp_path / "mine.zip", 1 << 20).files == [
        "bot.in",
        "bot.toml",
        "table.h",
    ]


def test_a_binary_that_was_first_built_by_hand_leaves_the_zip(tmp_path):
    files = bot_files(r"printf '\177ELF new' >bot") | {"bot": b"\x7fELF old"}
    source = write_folder(tmp_path / "mine", files)
    notices(source)
    write_folder(source.path, {"bot": b"\x7fELF by hand again"})
    assert pack_bot(str(source.path), tmp_path / "mine.zip", 1 << 20).files == ["bot.in", "bot.toml"]


def test_an_edit_during_the_build_is_built_next_time(tmp_path):
    source = write_folder(tmp_path / "mine", bot_files("cp bot.in bot; echo second >bot.in"))
    notices(source)
    assert "Building" in notices(source)
    assert (source.path / "bot").read_text() == "second\n"


def test_commands_that_start_together_build_once(tmp_path):
    source = write_folder(tmp_path / "mine", bot_files())
    with ThreadPoolExecutor(3) as threads:
        assert sorted(map(bool, threads.map(notices, [source] * 3))) == [False, False, True]


@pytest.mark.parametrize("record", ["", "[]", '{"outputs": 3}', '{"other": 1}', "[" * 5000], ids=range(5))
def test_a_damaged_record_counts_as_no_build(tmp_path, record):
    source = write_folder(tmp_path / "mine", bot_files() | {".doubloon/build.json": record})
    assert "Building" in notices(source)


def test_a_zip_is_built_where_it_is_unpacked(tmp_path):
    program = in_place_program(write_zip(tmp_path / "v1.zip", bot_files()), {}, tmp_path / "scratch")
    assert (program.folder / "bot").read_text() == "first"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (bot_files("echo no >&2; exit 3"), "The build of mine failed.*3"),
        (bot_files("true"), r"made no \./bot"),
        (bot_files("sleep 600"), r"took longer .*\(build_time\)"),
        (
            {"bot.toml": 'protocol = "lines"\nbuild = ["no-such-cc"]\nrun = ["./bot"]'},
            "no-such-cc.*installed",
        ),
    ],
)
def test_a_build_that_fails_says_why_every_time(tmp_path, files, message):
    source = write_folder(tmp_path / "mine", files)
    for _ in range(2):
        with pytest.raises(BotRefused, match=message):
            notices(source, build_time=0.1 if "longer" in message else 60)


@pytest.mark.parametrize(
    ("run", "built"), [(["./bot"], "bot"), (["java", "-cp", "out", "Bot"], "out/Bot.class")], ids=range(2)
)
def test_a_grpc_bot_is_not_built_but_gets_a_warning(tmp_path, run, built):
    manifest = f'build = ["touch", "was-built"]\nrun = {json.dumps(run)}\nexclude = ["out"]'
    source = write_folder(tmp_path / "mine", {"bot.toml": manifest, "a.cpp": "", built: "", "notes.md": ""})
    for name, seconds in {"a.cpp": 10, built: 20, "notes.md": 30}.items():
        os.utime(source.path / name, (seconds, seconds))
    assert notices(source) == ""
    os.utime(source.path / "a.cpp", (40, 40))
    assert re.search(r"mine is stale, since a\.cpp is newer.*run `touch was-built`", notices(source))
    assert not (source.path / "was-built").exists()


C_BOT = r"""
#include <stdio.h>
#include <string.h>
int main(void) {
    char line[5000], move[5000] = "";
    puts("ready 1 skull-king");
    while (fflush(stdout), fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = 0;
        if (!strncmp(line, "request ", 8)) *move = 0;
        if (!strncmp(line, "legal ", 6) && TAKE) strcpy(move, line + 6);
        if (!strncmp(line, "go ", 3)) printf("move %s %s\n", line + 3, move);
        if (!strncmp(line, "end ", 4)) printf("done %s\n", line + 4);
    }
}
"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("cc"), reason="needs cc")
def test_match_compare_and_replay_play_the_edited_source(tmp_path):
    def write_bot(take):
        manifest = 'protocol = "lines"\nbuild = ["cc", "-o", "bot", "bot.c"]\nrun = ["./bot"]'
        write_folder(tmp_path / "mine", {"bot.toml": manifest, "bot.c": C_BOT.replace("TAKE", take)})

    flags = "--rule", "rounds=3", "--move-time", "60s", "--jobs", 1
    match = "match", "skull-king", "mine", "--seats", 3, "--games", 1, *flags
    replay = "replay", "played", 1, "--seat", 0, "--bot", "mine", "--json"
    write_bot("!*move")
    assert doubloon(*match, "--out", "played", cwd=tmp_path).err.count("Building mine") == 1
    doubloon("pack", "mine", "--out", "v1.zip", cwd=tmp_path)
    assert doubloon(*replay, cwd=tmp_path).json["differences"] == []

    write_bot("misspelt")
    compare = "compare", "skull-king", "mine", "v1.zip", "--seats", 2, "--max-games", 4, *flags
    for command in match, replay, compare:
        assert re.search(r"bot\.c:\d+.*misspelt", doubloon(*command, cwd=tmp_path, status=1).err)

    write_bot("1")
    assert doubloon(*replay, cwd=tmp_path).json["differences"][0]["chosen"] == "3"
