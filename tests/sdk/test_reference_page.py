import dataclasses
import enum
import re
from pathlib import Path

import pytest

import doubloon as package
from doubloon import skull, skull_king
from doubloon_rules import play_game
from tests.commands import doubloon

PAGE = (Path(__file__).parents[2] / "docs/reference/sdk.md").read_text(encoding="utf-8")
SECTIONS = {section.partition("\n")[0]: section for section in PAGE.split("\n## ")}
EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def public_names(module):
    for name in module.__all__:
        yield name
        kind = getattr(module, name)
        if isinstance(kind, enum.EnumType):
            yield from kind.__members__
        elif isinstance(kind, type):
            members = (
                [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
            )
            members += [member for member in dir(kind) if not hasattr(tuple, member)]
            yield from (member for member in members if not member.startswith("_"))


@pytest.mark.parametrize(
    ("module", "title"), [(package, "Both games"), (skull_king, "Skull King"), (skull, "Skull")]
)
def test_every_public_name_is_on_the_page(module, title):
    text = re.sub(r"```.*?```", "", SECTIONS["Both games"] + SECTIONS[title], flags=re.DOTALL)
    documented = {*re.findall(r"`(\w+)[^`]*`", text), *re.findall(r"^### (\w+)", text, re.MULTILINE)}
    for fields in re.findall(r"`[A-Z]\w+\(([\w, ]+)\)`", text):
        documented.update(fields.split(", "))
    assert set(public_names(module)) - documented == set()


def test_every_bot_on_the_page_plays_every_variant():
    names = {"__name__": "page"}
    for example in EXAMPLES:
        exec(example, names)
    rules = dict.fromkeys(("kraken", "white_whale", "loot", "pirate_abilities", "cannonball"), True)
    bots = [names["MyBot"], names["Watchful"], names["MyBot"]]
    assert 1 in play_game(bots, seed=1, rules={**rules, "scoring": "rascal"}).places
    assert sorted(play_game([names["MySkullBot"]] * 3, seed=1).places) == [1, 2, 2]


def test_the_first_example_is_a_whole_program(tmp_path):
    (tmp_path / "mine.py").write_text(EXAMPLES[0], encoding="utf-8")
    arguments = "match skull-king mine.py random --games 1 --rule rounds=2,2 --time-bank 60 --json"
    standings = doubloon(*arguments.split(), cwd=tmp_path).json["standings"]
    assert {row["bot"]: (row["games"], row["faults"]) for row in standings}["mine"] == (1, {})
