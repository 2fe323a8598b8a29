"""Made-up rosters and downloads."""

import csv
import io
import zipfile

from tests.commands import write

CANVAS_ROSTER = """\
Student,ID,SIS User ID,SIS Login ID,Section,Team,Quiz 1 (77)
,,,,,,Manual Posting
    Points Possible,,,,,,10.00
"Lópezová, Ana María",710411,00912345,alopezova,CS 101,,9
"Exampleson, Jordan",710422,00912346,jexampleson,CS 101,,
"Exampleson, Jordan",710433,00912347,jexampleson2,CS 101,,3
"Madeupfor, Chidi",710444,,cmadeupfor,CS 101,Tuesday pair,3
"Inventé, Zoë",710455,00912349,zinvente,CS 101,tuesday  pair,3
"Absentova, Noor",710466,00912350,nabsentova,CS 101,,3
"""
MOODLE_ROSTER = """\
Identifier,Full name,Email address,Status,Group,Grade,Last modified (submission)
Participant 5501,Ana Lópezová,al@example.org,Submitted for grading - 2 hours late,Default group,,-
Participant 5502,Jordan Exampleson,j1@example.org,Submitted,Blue 1,,"Monday, 2 March 2026, 1:05 PM"
Participant 5503,Jordan Exampleson,j2@example.org,No submission,Default group,,-
Participant 5504,Zoë Inventé,zi@example.org,Submitted,Blue 1,,"Monday, 2 March 2026, 9:30 AM"
"""


def bot_code(bid="view.legal_moves[0]", top=""):
    """Returns the text of a Skull King bot."""
    return (
        f"from doubloon import run, skull_king\n{top}\n"
        "class MyBot(skull_king.Bot):\n"
        f"    def bid(self, view): return {bid}\n"
        "    def play(self, view): return view.legal_cards[0]\n"
        "run(MyBot)\n"
    )


def zipped(files):
    """Returns the bytes of a zip with these names and contents."""
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def write_course(folder, bots):
    """Writes a course as `import` would, from each alias's code, and returns its folder."""
    rows = "".join(f"Student {number},{alias},0,0\n" for number, alias in enumerate(bots))
    write(folder / "course/people.csv", f"Name,alias,late,upload\n{rows}")
    for alias, code in bots.items():
        if code:
            write(folder / "course/submissions" / alias / "bot.py", code)
    return folder / "course"


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
