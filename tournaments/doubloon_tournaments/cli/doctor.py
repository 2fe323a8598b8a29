"""The `doubloon doctor` command."""

from __future__ import annotations

from dataclasses import asdict

from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.terminal import print_json, print_table, print_text


def doctor(as_json: options.Json = False) -> None:
    """Test each of the sandbox's protections on this machine."""
    from doubloon_tournaments.launch.diagnosis import diagnose
    from doubloon_tournaments.launch.sandbox.protections import ESSENTIAL_PROTECTIONS

    findings = diagnose()
    has_sandbox = all(finding.holds for finding in findings if finding.protection in ESSENTIAL_PROTECTIONS)
    if as_json:
        print_json({"sandbox": has_sandbox, "protections": [asdict(finding) for finding in findings]})
        return
    rows = [(finding.protection, "yes" if finding.holds else "NO", finding.promise) for finding in findings]
    print_table(("Protection", "Holds", "Promise"), rows, "<<<")
    for advice in dict.fromkeys(finding.cure for finding in findings if finding.cure):
        protections = ", ".join(finding.protection for finding in findings if finding.cure == advice)
        print_text(f"\n{protections}:\n  {advice}")
    if has_sandbox:
        print_text("\nBots run in the sandbox here.")
    else:
        print_text("\nThere is no sandbox here: run only bots that you trust.")
