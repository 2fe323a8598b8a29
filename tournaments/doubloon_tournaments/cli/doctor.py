"""`doubloon doctor`."""

from __future__ import annotations

from dataclasses import asdict

from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.terminal import print_json, print_table, print_text


def doctor(as_json: options.Json = False) -> None:
    """Try each of the sandbox's protections on this machine."""
    from doubloon_tournaments.launch.diagnosis import diagnose
    from doubloon_tournaments.launch.sandbox.protections import ESSENTIAL_PROTECTIONS

    findings = diagnose()
    walled = all(finding.holds for finding in findings if finding.protection in ESSENTIAL_PROTECTIONS)
    if as_json:
        print_json({"sandbox": walled, "protections": [asdict(finding) for finding in findings]})
        return
    rows = [(finding.protection, "yes" if finding.holds else "NO", finding.promise) for finding in findings]
    print_table(("Protection", "Holds", "Promise"), rows, "<<<")
    for cure in dict.fromkeys(finding.cure for finding in findings if finding.cure):
        print_text(
            f"\n{', '.join(finding.protection for finding in findings if finding.cure == cure)}:\n  {cure}"
        )
    print_text()
    print_text(
        "Bots run in the sandbox here."
        if walled
        else "There is no sandbox here: run only bots that you trust."
    )
