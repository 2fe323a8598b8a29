"""The findings that need only code, from a folder of submissions."""

import ast
import bisect
import colorsys
import fnmatch
import graphlib
import inspect
import netrc
import queue
import re
import sched
import shlex
import shutil
from pathlib import Path

import pytest

from doubloon_bots import sample_bots
from doubloon_bots.starters import LANGUAGES, starter_files
from doubloon_tournaments.audit.field import Field, submissions_field
from doubloon_tournaments.audit.run import run_audit
from doubloon_tournaments.audit.tokens import MAX_FILE_BYTES
from doubloon_tournaments.store import StoredBot
from tests.commands import doubloon, write
from tests.tournaments.leagues import write_league

STARTER = starter_files("skull-king", "python")["bot.py"].read_text(encoding="utf-8")
HEURISTIC = sample_bots("skull-king")["heuristic"].read_text(encoding="utf-8")
PLANNER = """
def plan(my_cards, my_goal):
    my_best, my_cost = None, float("inf")
    for my_mask in range(1 << len(my_cards)):
        my_pick = [my_card for my_bit, my_card in enumerate(my_cards) if my_mask >> my_bit & 1]
        if len(my_pick) != my_goal:
            continue
        my_total = sum(50 - strength(my_card) for my_card in my_pick) ** 2
        while my_total > 1000 and my_pick:
            my_total -= strength(my_pick.pop()) * 3
        if my_total < my_cost:
            my_best, my_cost = {"pick": my_pick, "mask": my_mask}, my_total
    return my_best or {}
"""
TRACKER = """
class Tracker:
    def __init__(self):
        self.voids = {seat: set() for seat in range(8)}
        self.history = []

    def note(self, trick):
        try:
            led = next(play.card.suit for play in trick if play.card.suit is not None)
        except StopIteration:
            return
        self.history.append((led, len(trick)))
        for play in trick[1:]:
            if play.card.suit not in (None, led):
                self.voids[play.seat] |= {led}
"""
C_LIKE = """
int my_plan(int my_cards[], int my_size, int my_goal) {
    int my_best = -1, my_cost = 1 << 30;  // The cheapest so far.
    for (int my_mask = 0; my_mask < (1 << my_size); my_mask++) {
        int my_total = 0, my_count = 0;
        for (int my_bit = 0; my_bit < my_size; my_bit++) {
            if (my_mask >> my_bit & 1) { my_total += 50 - my_cards[my_bit]; my_count++; }
        }
        while (my_total > 1000) { my_total /= 3; }
        if (my_count == my_goal && my_total < my_cost) { my_best = my_mask; my_cost = my_total; }
    }
    return my_best;
}
"""


def disguised(source):
    """The same Python with other names, other quotes, another layout and other comments."""
    return "# All my own work.\n" + ast.unparse(ast.parse(re.sub(r"\bmy_|\b(?=strength\b)", "x", source)))


def audit_of(folder, **sources):
    for name, source in sources.items():
        write(folder / f"{name}.py", source)
    with submissions_field(sorted(folder.iterdir())) as field:
        return run_audit(field)


def found(audit):
    return [(finding.kind, *finding.bots) for finding in audit.findings]


def test_a_disguised_copy_is_found_and_other_work_on_the_same_starter_is_not(tmp_path):
    audit = audit_of(
        tmp_path,
        ann=STARTER + PLANNER,
        bob=disguised(PLANNER + STARTER),
        cat=STARTER + TRACKER,
        dan=STARTER.replace("22", "20"),
        eve=STARTER.replace("22", "24"),
    )
    assert found(audit) == [("similar_code", "ann", "bob")]
    first_line = len(STARTER.splitlines()) + 2
    lines = re.search(r"ann's bot.py \(lines (\d+)-(\d+)\)", audit.findings[0].evidence)
    assert int(lines[1]) <= first_line < int(lines[2]) <= first_line + 11


@pytest.mark.parametrize("suffix", [".cpp", ".java", ".js", ".rs"])
def test_a_copy_is_found_in_other_languages(tmp_path, suffix):
    copy = re.sub(r"\s*//.*", "", C_LIKE).replace("my_", "z").replace("{ ", "{ /* Mine. */\n")
    for name, source in ("ann", C_LIKE), ("bob", copy):
        write(tmp_path / name / f"main{suffix}", source)
        write(tmp_path / name / "bot.toml", 'run = ["./bot"]')
    assert found(audit_of(tmp_path)) == [("similar_code", "ann", "bob")]


@pytest.mark.parametrize(("suffix", "name"), [(".pl", "$my_"), (".R", "my_")])
def test_a_copy_is_found_where_a_suffix_could_mean_another_language(tmp_path, suffix, name):
    source = re.sub(r"\bint |//.*", "", C_LIKE).replace("my_", name)
    copy = source.replace("my_", "z").replace("{ ", "{  # It's mine, if I may say so.\n")
    for bot, text in ("ann", source), ("bob", copy):
        write(tmp_path / bot / f"main{suffix}", text)
        write(tmp_path / bot / "bot.toml", 'run = ["./bot"]')
    [finding] = audit_of(tmp_path).findings
    assert finding.evidence.startswith("100% of")


@pytest.mark.parametrize("language", LANGUAGES)
def test_what_a_starter_supplies_is_not_a_copy(tmp_path, language):
    for name in "ann", "bob":
        for path, file in starter_files("skull-king", language).items():
            write(tmp_path / name / path, file.read_text(encoding="utf-8"))
        write(tmp_path / name / "README.md", name)
    audit = audit_of(tmp_path)
    assert found(audit) == []
    assert audit.notes == ["There are no games, so only the code was examined."]


def test_a_sample_is_known_under_other_names_and_when_lightly_edited(tmp_path):
    audit = audit_of(
        tmp_path,
        ann=disguised(HEURISTIC),
        bob=HEURISTIC.replace("-0.2)", "0.1)"),
        cat=HEURISTIC + PLANNER + TRACKER,
    )
    assert found(audit) == [("same_code", "ann"), ("similar_code", "ann", "bob")]
    assert all("sample bot heuristic" in finding.evidence for finding in audit.findings)


def test_unrelated_real_code_is_not_similar(tmp_path):
    modules = bisect, colorsys, fnmatch, graphlib, netrc, queue, sched, shlex
    audit = audit_of(tmp_path, **{f"my_{module.__name__}": inspect.getsource(module) for module in modules})
    assert (audit.bots, found(audit)) == (len(modules), [])


def test_code_that_most_of_a_large_field_has_was_handed_out(tmp_path):
    field = {f"bot{number}": f"{STARTER}{PLANNER}# {number}" for number in range(8)}
    audit = audit_of(tmp_path, **field, ann=PLANNER + TRACKER, bob=disguised(TRACKER))
    assert found(audit) == [("similar_code", "ann", "bob")]


@pytest.mark.parametrize(
    ("one", "other", "is_found"),
    [
        ({}, {}, True),
        ({"owner": "Ann"}, {"owner": "Bob"}, True),
        ({"owner": "Ann"}, {"owner": "ann"}, False),
        ({"owner": "Ann"}, {"house": True}, True),
        ({"house": True}, {"house": True}, False),
    ],
)
def test_equal_hashes_count_only_among_different_owners(tmp_path, one, other, is_found):
    bots = [StoredBot(0, "a", hash="0" * 64, **one), StoredBot(1, "b", hash="0" * 64, **other)]
    assert found(run_audit(Field(bots, tmp_path))) == [("same_code", "a", "b")] * is_found


@pytest.mark.parametrize(("source", "is_found"), [("heuristic", False), ("bob.py", True)])
def test_the_organizer_may_enter_one_sample_twice(tmp_path, source, is_found):
    with submissions_field([write(tmp_path / "bob.py", HEURISTIC)]) as field:
        code = field.bots[0].hash
        bots = [StoredBot(0, "a", hash=code, source="heuristic"), StoredBot(1, "b", hash=code, source=source)]
        assert found(run_audit(Field(bots, field.bot_store))) == [("same_code", "a", "b")] * is_found


def test_the_notes_say_what_was_not_examined(tmp_path):
    write(tmp_path / "essay.pdf", "An essay")
    (tmp_path / "junk.py").write_bytes(bytes(range(256)) * 4)
    notes = "\n".join(audit_of(tmp_path, huge="x = 1\n" * MAX_FILE_BYTES).notes)
    assert "The code of essay was not examined" in notes
    assert "huge is too large" in notes


def test_the_command_takes_a_folder_of_submissions_and_leaves_it_as_it_was(tmp_path):
    write(tmp_path / "in" / "ann" / "bot.py", STARTER + PLANNER)
    shutil.make_archive(tmp_path / "in" / "bob", "zip", tmp_path / "in" / "ann")
    before = sorted(tmp_path.rglob("*"))
    [finding] = doubloon("audit", "in", "--json", cwd=tmp_path, status=1).json["findings"]
    assert (finding["kind"], finding["bots"]) == ("same_code", ["ann", "bob"])
    assert sorted(tmp_path.rglob("*")) == before
    assert "two or more bots" in doubloon("audit", Path("in", "ann"), cwd=tmp_path, status=2).err


@pytest.mark.slow
def test_league_and_check_warn_of_the_same_code(tmp_path):
    for name, source in ("ann", STARTER), ("bob", STARTER), ("cat", disguised(HEURISTIC)):
        write(tmp_path / "in" / f"{name}.py", source)
    write_league(tmp_path, {"random": '"random"'}, seats=4, games_per_bot=4, bots_from='"in/*"')
    err = doubloon("league", "league.toml", "--out", "r", "--jobs", 1, cwd=tmp_path).err
    assert "ann and bob have identical files" in err
    assert "cat is the sample bot heuristic" in err
    assert "sample bot random" not in err
    assert "2 findings among 4 bots and 4 games" in doubloon("audit", "r", cwd=tmp_path, status=1).out
    late = doubloon("amend", "r", "--add", "dan=in/ann.py", "--reason", "Late", "--jobs", 1, cwd=tmp_path).err
    assert "ann, bob and dan have identical files" in late
    assert "cat is the sample" not in late

    flags = "--no-sandbox --seats 2 --rule rounds=1 --time-bank 120 --startup-time 120 --jobs 1 --json"
    checked = doubloon("check", "skull-king", "in", *flags.split(), cwd=tmp_path).json
    ann, bob, cat = (" ".join(bot["warnings"]) for bot in checked["bots"])
    assert "identical files" in ann
    assert "identical files" in bob
    assert "sample bot heuristic" in cat
