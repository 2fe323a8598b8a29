"""`doubloon doctor`."""

from __future__ import annotations

from dataclasses import asdict

from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.terminal import say, say_json, say_table


def doctor(as_json: options.Json = False) -> None:
    """Try each of the sandbox's protections on this machine."""
    from doubloon_tournaments.launch.sandbox import WALLS, diagnose

    findings = diagnose()
    walled = all(finding.holds for finding in findings if finding.protection in WALLS)
    if as_json:
        say_json({"sandbox": walled, "protections": [asdict(finding) for finding in findings]})
        return
    rows = [(finding.protection, "yes" if finding.holds else "NO", finding.promise) for finding in findings]
    say_table(("Protection", "Holds", "Promise"), rows, "<<<")
    for cure in dict.fromkeys(finding.cure for finding in findings if finding.cure):
        say(f"\n{', '.join(finding.protection for finding in findings if finding.cure == cure)}:\n  {cure}")
    say()
    say(
        "Bots run in the sandbox here."
        if walled
        else "There is no sandbox here: run only bots that you trust."
    )
