"""Follows the teachers' guide with made-up students."""

import json
import re
import shutil

import pytest

from doubloon_tournaments.course.roster import words
from tests.commands import doubloon, write
from tests.docs.test_walkthroughs import blocks, follow
from tests.surface.pins import hold
from tests.surface.test_outputs import fields
from tests.tournaments.course.courses import CANVAS_ROSTER, bot_code, read_rows, zipped

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("bwrap"), reason="The sandbox needs bubblewrap."),
]
ON_TIME = {
    "lópezováanamaría_710411_880001_Lopezova_bot.py": bot_code("view.Lopezova"),
    "lópezováanamaría_710411_880002_Lopezova_report.pdf": "",
    "examplesonjordan_710422_880003_bot.py": "import exampleson_helper",
    "madeupforchidi_710444_880004_bot.py": "an older version",
    "inventézoë_710455_880005_bot-1.py": bot_code("helper.BID", top="import helper"),
    "inventézoë_710455_880006_helper.py": "BID = 0",
}
LATE = {"examplesonjordan_LATE_710433_880007_bot.py": bot_code()}
PERSONAL = "lopezova|exampleson|madeupfor|invente|absentova|jordan|chidi|tuesday"
NUMBERS = r"\b(7104(11|22|33|44|55|66)|0*9123(4[5-9]|50)|88000[1-7])\b"
SHORT = '[rules]\nrounds = [2, 3]\n[limits]\ntime_bank = "120s"\nstartup_time = "120s"\n'


def test_the_guide_leads_to_marks_and_a_league_that_names_nobody(tmp_path):
    [(_, league)] = blocks("docs/guides/teachers.md", "toml")
    write(tmp_path / "class.toml", league.replace("1000", "6").replace("seats = 4", "seats = 2") + SHORT)
    write(tmp_path / "gradebook.csv", CANVAS_ROSTER)
    (tmp_path / "submissions.zip").write_bytes(zipped(ON_TIME))
    (tmp_path / "late.zip").write_bytes(zipped(LATE))
    commands = "".join(text for _, text in blocks("docs/guides/teachers.md", "sh"))
    commands = commands.replace("--out marks", "--out marks --games 8")
    commands = commands.replace("--league league", "--league league --json > grade.json")
    printed = follow([("sh", commands)], tmp_path)
    assert "Late:\nExampleson, Jordan (710433)" in printed
    assert "look like a download" not in printed

    ana, broken, late, chidi, zoe, absent = rows = read_rows(tmp_path / "marks/marks.csv")
    assert [row["SIS User ID"] for row in rows[:2]] == ["00912345", "00912346"]
    assert [row["status"] for row in rows] == ["graded", "failed", "graded", "graded", "graded", "missing"]
    assert (ana["faults"], ana["rank"]) == ("16", "3")
    assert (broken["beats_random"], absent["beats_random"]) == ("no", "")
    assert (late["late"], zoe["late"], zoe["faults"], broken["rank"], absent["rank"]) == (
        "1",
        "0",
        "0",
        "",
        "",
    )
    assert chidi["alias"] == zoe["alias"]
    assert {page.stem for page in (tmp_path / "marks/feedback").iterdir()} == {
        row["alias"] for row in rows[:5]
    }
    page = (tmp_path / f"marks/feedback/{ana['alias']}.html").read_text(encoding="utf-8")
    assert "rank in the league is 3. Its version" in " ".join(page.split())

    published = [file for file in (tmp_path / "site").rglob("*") if file.is_file()]
    text = " ".join(
        f"{file.relative_to(tmp_path)} {file.read_text('utf-8', 'replace')}" for file in published
    )
    names = " ".join(file.name for file in (tmp_path / "course/submissions").rglob("*"))
    assert ana["alias"] in text
    assert not re.search(PERSONAL, " ".join(words(text + names)))
    assert not re.search(f"{NUMBERS}|LATE", text + names)

    last_import = re.findall(r"doubloon (import .*)", commands)[-1]
    outputs = {
        "import": doubloon(*last_import.split(), "--json", cwd=tmp_path).json,
        "grade": json.loads((tmp_path / "grade.json").read_bytes()),
    }
    assert outputs["grade"]["bots"][0]["beats"].keys() == {"random", "heuristic"}
    pinned = [
        f"{name} {path or '.'}: {' '.join(sorted(keys))}"
        for name, output in outputs.items()
        for path, keys in fields(output).items()
        if not path.endswith("beats")
    ]
    for file in "course/people.csv", "marks/marks.csv":
        pinned.append(f"{file}: {','.join(read_rows(tmp_path / file)[0])}")
    hold("course-outputs.txt", pinned)


def test_a_league_of_a_raw_download_warns(tmp_path):
    write(tmp_path / "raw/leeann_LATE_1041_88213_report.pdf", "")
    write(tmp_path / "raw.toml", 'game = "skull-king"\nseats = 2\nbots_from = "raw"\nbots.a = "random"')
    assert "`doubloon import`" in doubloon("league", "raw.toml", cwd=tmp_path, status=2).err
    assert "`doubloon import`" in doubloon("league", "raw.toml", "--dry-run", cwd=tmp_path).err
