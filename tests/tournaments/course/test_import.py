"""From a download and a roster to one bot for each team."""

import unicodedata

import pytest

from doubloon_common.errors import BadInput
from doubloon_server.progress import RunObserver
from doubloon_tournaments.config.platform_names import warn_of_platform_names
from doubloon_tournaments.course.importing import import_download
from doubloon_tournaments.course.people import read_course
from doubloon_tournaments.course.roster import read_roster
from doubloon_tournaments.launch.manifest import read_manifest
from tests.commands import write
from tests.tournaments.course.courses import CANVAS_ROSTER, MOODLE_ROSTER, bot_code, read_rows, zipped

ANA, JORDAN, CHIDI, ZOE = "lópezováanamaría_710411", "x_710422", "madeupforchidi_710444", "inventézoë_710455"
NAMES = "Name\nAna María Lópezová\nJordan Exampleson\nJordan Exampleson\nZoë Inventé\n"


class Imported:
    """Runs an import. `bots` has the files of each person's bot, in the roster's order."""

    def __init__(self, folder, files, roster=CANVAS_ROSTER, team=None):
        (folder / "download.zip").write_bytes(zipped(files))
        people = read_roster(write(folder / "roster.csv", roster), team)
        self.report = import_download(folder / "download.zip", people, folder / "course")
        course = read_course(folder / "course")
        self.aliases = [team.alias for _, team in course.rows()]
        self.folders = [course.submission(team) for _, team in course.rows()]
        self.bots = [
            {file.relative_to(bot).as_posix(): file.read_text() for file in bot.rglob("*") if file.is_file()}
            for bot in self.folders
        ]


def test_canvas_files_become_one_bot_under_their_original_names(tmp_path):
    code = "import helper, numpy\nnumpy.load('weights-1.npy')"
    files = {"9_bot.py": "old", "101_bot-1.py": code, "102_helper-2.py": "h", "103_weights-1.npy": "w"}
    files |= {"104_report.pdf": "", "105_requirements-1.txt": "numpy", "text.html": ""}
    done = Imported(tmp_path, {f"submissions/{ANA}_{name}": text for name, text in files.items()})
    assert done.bots[0] == {
        "bot.py": code,
        "helper.py": "h",
        "weights-1.npy": "w",
        "requirements.txt": "numpy",
    }
    assert len(done.report.missing) == 5
    assert list(read_rows(tmp_path / "course/people.csv")[0])[:6] == [
        *("Student", "ID", "SIS User ID", "SIS Login ID", "Section", "alias")
    ]


def test_canvas_goes_by_its_number_and_never_by_a_name_that_is_the_same(tmp_path):
    stranger = "examplesonjordan_999_501_bot.py"
    done = Imported(tmp_path, {"examplesonjordan_LATE_710433_500_bot.py": "second", stranger: "third"})
    assert done.bots[1:3] == [{}, {"bot.py": "second"}]
    assert (done.report.late, done.report.unmatched) == (["Exampleson, Jordan (710433)"], [stranger])


def test_a_teams_latest_zip_replaces_its_earlier_code(tmp_path):
    old = zipped({"bot.toml": "stale", "bot.py": "old"})
    new = zipped(
        {"Zoë Inventé/bot.py": "new", "Zoë Inventé/lib/a.py": "a", "report.pdf": "", "__MACOSX/x": ""}
    )
    files = {f"{CHIDI}_1_v1.zip": old, f"{CHIDI}_2_requirements.txt": "r", f"{ZOE}_3_final.zip": new}
    done = Imported(tmp_path, files, team="team")
    assert done.aliases[3] == done.aliases[4]
    assert len(set(done.aliases)) == 5
    assert done.bots[3] == {"bot.py": "new", "lib/a.py": "a", "requirements.txt": "r"}


@pytest.mark.parametrize(
    ("names", "main"),
    [
        (["agent.py"], "agent.py"),
        (["LopezovaBot.py"], "bot.py"),
        (["hw_912345.py"], "bot.py"),
        (["a.py", "b.py"], "b.py"),
    ],
)
def test_the_latest_file_that_runs_a_bot_is_started_and_is_not_named_after_its_author(tmp_path, names, main):
    files = {f"{ANA}_{number}_{name}": bot_code() for number, name in enumerate(names, 1)}
    done = Imported(tmp_path, files | {f"{ANA}_9_helper.py": ""})
    assert read_manifest(done.folders[0]).run == ("python", main)


def test_a_file_named_with_two_short_names_is_renamed(tmp_path):
    assert Imported(tmp_path, {"Jo Ex/JoEx.py": ""}, "Name\nJo Ex\n").bots == [{"bot.py": ""}]


def test_moodle_has_its_lateness_and_its_times_in_the_worksheet(tmp_path):
    files = {
        "Ana Lópezová_5501_assignsubmission_file_/bot.py": "ana",
        "Ana Lópezová_5501_assignsubmission_onlinetext_/onlinetext.html": "Hello",
        "Jordan Exampleson_5502_assignsubmission_file/bot.py": "afternoon",
        "Zoë Inventé_5504_assignsubmission_file_bot.py": "morning",
    }
    done = Imported(tmp_path, files, MOODLE_ROSTER, "Group")
    assert [bot.get("bot.py") for bot in done.bots] == ["ana", "afternoon", None, "afternoon"]
    assert (done.report.late, done.report.notes) == (["Ana Lópezová (5501)"], [])


def test_a_moodle_group_is_not_taken_for_the_student_who_has_its_number(tmp_path):
    done = Imported(tmp_path, {"Blue 1_5501_assignsubmission_file/bot.py": "blue"}, MOODLE_ROSTER, "Group")
    assert [bool(bot) for bot in done.bots] == [False, True, False, True]


@pytest.mark.parametrize(
    "name",
    [
        "lópezováanamaría_710411_500_bot.py",
        "Ana María Lópezová_5501_assignsubmission_file/bot.py",
        unicodedata.normalize("NFD", "class/Lópezová, Ana María/bot.py"),
        "ana_maria_lopezova.py",
    ],
)
def test_names_are_enough_but_two_people_of_one_name_are_not_guessed(tmp_path, name):
    wrapper = "class/" * name.startswith("class/")
    done = Imported(tmp_path, {name: "ana", f"{wrapper}Jordan Exampleson/bot.py": "?"}, NAMES)
    assert done.bots == [{"bot.py": "ana"}, {}, {}, {}]
    [sentence] = done.report.ambiguous
    assert done.aliases[1] in sentence
    assert done.aliases[2] in sentence


def test_a_plain_folder_may_be_named_by_login_number_or_team(tmp_path):
    files = {
        "alopezova/a.py": "",
        "Jordan Exampleson 00912347/b.py": "",
        "Tuesday pair/c.py": "",
        "912350/d.py": "",
    }
    done = Imported(tmp_path, files, team="Team")
    assert ["".join(bot) for bot in done.bots] == ["a.py", "", "b.py", "c.py", "c.py", "d.py"]


def test_two_versions_of_unknown_order_are_left_out(tmp_path):
    done = Imported(tmp_path, {"cmadeupfor/bot.py": "one", "zinvente/bot.py": "two"}, team="Team")
    assert not done.report.bots
    assert "two versions of 'bot.py'" in done.report.notes[0]


def test_late_work_keeps_the_aliases_and_the_earlier_work_and_an_old_download_undoes_nothing(tmp_path):
    on_time = {f"{ANA}_1_bot.py": "ana", f"{JORDAN}_2_old.py": "old"}
    first = Imported(tmp_path, on_time)
    resaved = CANVAS_ROSTER.replace(",00", ",").replace(",", ";").replace("; ", ", ").replace('"', "")
    second = Imported(tmp_path, {"x_LATE_710422_3_new.py": "new"}, "\ufeff" + resaved.replace("\n", "\r\n"))
    third = Imported(tmp_path, on_time)
    assert first.aliases == second.aliases == third.aliases
    assert second.bots[:2] == third.bots[:2] == [{"bot.py": "ana"}, {"new.py": "new"}]
    assert third.report.late == ["Exampleson, Jordan (710422)"]


def test_people_of_one_name_keep_their_aliases_when_the_roster_is_sorted(tmp_path):
    first = Imported(tmp_path, {"x.py": ""}, "Name,Seat\nJo Example,A\nJo Example,B\n")
    assert (
        Imported(tmp_path, {"x.py": ""}, "Name,Seat\nJo Example,B\nJo Example,A\n").aliases[::-1]
        == first.aliases
    )


def test_aliases_do_not_come_from_the_roster(tmp_path_factory):
    one, other = (Imported(tmp_path_factory.mktemp("course"), {"x.py": ""}).aliases for _ in range(2))
    assert one != other


def test_a_roster_that_would_orphan_a_bot_is_refused(tmp_path):
    Imported(tmp_path, {f"{ANA}_1_bot.py": "ana"})
    before = (tmp_path / "course/people.csv").read_bytes()
    with pytest.raises(BadInput, match=r"has the work of Lópezová, Ana María \(710411\), who is not in"):
        Imported(tmp_path, {f"{ANA}_1_bot.py": "ana"}, "Name\nSomeone Else\n")
    assert (tmp_path / "course/people.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        pytest.param(lambda: zipped({"../bot.py": ""}), "leads out of it", id="escape"),
        pytest.param(
            lambda: zipped({"bot.py": bytes(101 << 20)}), "larger than", id="bomb", marks=pytest.mark.slow
        ),
        pytest.param(lambda: b"no zip", "not a zip", id="damaged"),
    ],
)
def test_one_students_bad_zip_costs_nobody_else(tmp_path, content, reason):
    done = Imported(tmp_path, {f"{ANA}_1_bot.zip": content(), f"{JORDAN}_2_bot.py": "fine"})
    assert done.bots[:2] == [{}, {"bot.py": "fine"}]
    assert reason in done.report.notes[0]


def test_a_link_out_of_a_folder_is_not_followed(tmp_path):
    roster = read_roster(write(tmp_path / "roster.csv", NAMES))
    (tmp_path / "download/Zoë Inventé").mkdir(parents=True)
    (tmp_path / "download/Zoë Inventé/bot.py").symlink_to(tmp_path / "roster.csv")
    report = import_download(tmp_path / "download", roster, tmp_path / "course")
    assert not report.bots
    assert "is a link" in report.notes[0]


@pytest.mark.parametrize(
    ("files", "roster", "team", "message"),
    [
        ({"../x.py": ""}, NAMES, None, "Cannot unpack .* leads out of it"),
        ({}, NAMES, None, "is empty"),
        ({"x.py": ""}, "Ana Example\nJo Example\n", None, "no column of names"),
        ({"x.py": ""}, "Name\n", None, "lists nobody"),
        ({"x.py": ""}, "Name,ID\nA,7\nB,007\n", None, "line 3: .* in an earlier row"),
        ({"x.py": ""}, "Name,ID\nA,1.23457E+11\n", None, "line 2: A spreadsheet rounded"),
        ({"x.py": ""}, CANVAS_ROSTER, "Teams", "Did you mean 'Team'"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, files, roster, team, message):
    with pytest.raises(BadInput, match=message):
        Imported(tmp_path, files, roster, team)
    assert not (tmp_path / "course").exists()


@pytest.mark.parametrize(
    ("name", "warns"),
    [
        ("leeann_LATE_1041_88213_bot-2", True),
        ("Ann Lee_5501_assignsubmission_file_", True),
        ("bot_2_1_final", False),
    ],
)
def test_the_names_of_a_raw_download_get_a_warning(name, warns):
    observer, events = RunObserver(), []
    observer.notify = events.append
    warn_of_platform_names(["heuristic", name], observer)
    assert bool(events) == warns


def test_moodle_may_drop_the_apostrophe_of_a_name(tmp_path):
    roster = "Identifier,Full name\nParticipant 7,Jo O'Example\n"
    assert Imported(tmp_path, {"Jo OExample_7_assignsubmission_file/bot.py": ""}, roster).report.bots


def test_a_late_import_that_forgets_the_team_column_splits_no_team(tmp_path):
    first = Imported(tmp_path, {f"{CHIDI}_1_bot.py": "pair"}, team="Team")
    with pytest.raises(BadInput, match=r"Madeupfor, Chidi .* and Inventé, Zoë .* Give --team-column again"):
        Imported(tmp_path, {f"{ANA}_2_bot.py": "ana"})
    assert Imported(tmp_path, {f"{ANA}_2_bot.py": "ana"}, team="Team").aliases == first.aliases


@pytest.mark.parametrize(
    ("files", "named"), [(["work.tar.gz"], "work.tar.gz"), (["notes.txt", "src/bot.py"], "src")]
)
def test_an_upload_with_nothing_to_run_gets_a_note(tmp_path, files, named):
    [note] = Imported(tmp_path, {f"Zoë Inventé/{name}": "" for name in files}, NAMES).report.notes
    assert f"will not start. If the bot is in '{named}'" in note


def test_moodles_gradebook_loses_its_marks_and_finds_the_members_of_a_group(tmp_path):
    roster = (
        "First name,Last name,Email address,Quiz: One (Real),Last downloaded from this course,Group\n"
        "Jo,Example,j1@example.org,9,1772463840,Red\n"
        "Jo,Example,j2@example.org,-,1772463840,Blue 1\n"
    )
    done = Imported(tmp_path, {"Blue 1-Jo Example_7_assignsubmission_file_/bot.py": "blue"}, roster, "Group")
    assert done.bots == [{}, {"bot.py": "blue"}]
    assert list(read_rows(tmp_path / "course/people.csv")[0])[2:5] == ["Email address", "Group", "alias"]


def test_a_file_of_blank_lines_does_not_stall_the_import(tmp_path):
    assert Imported(tmp_path, {f"{ANA}_1_bot.py": "\n" * 1024**2}).report.bots


def test_identical_rows_keep_their_aliases(tmp_path):
    first, second = (Imported(tmp_path, {"x.py": ""}, "Name\n" + "Example, Jo\n" * 9) for _ in range(2))
    assert first.aliases == second.aliases


def test_a_team_cannot_fill_the_disk_with_many_zips(tmp_path):
    files = {f"{ANA}_{number}_bot.zip": zipped({"bot.py": ""}) for number in range(1, 12)}
    assert "over 10 zips" in Imported(tmp_path, files).report.notes[0]
