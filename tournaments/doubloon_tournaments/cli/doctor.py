"""The `doubloon doctor` command."""

from __future__ import annotations

from dataclasses import asdict

from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.terminal import print_json, print_table, print_text


def doctor(as_json: options.Json = False) -> None:
    """Test each of the sandbox's protections on this machine, and list the toolchains for bots."""
    from doubloon_tournaments.launch.diagnosis import diagnose
    from doubloon_tournaments.launch.sandbox.detection import choose_sandbox
    from doubloon_tournaments.launch.sandbox.protections import ESSENTIAL_PROTECTIONS
    from doubloon_tournaments.launch.toolchains import find_toolchains

    findings = diagnose()
    has_sandbox = all(finding.holds for finding in findings if finding.protection in ESSENTIAL_PROTECTIONS)
    toolchains, unusable = find_toolchains(choose_sandbox("auto"))
    if as_json:
        print_json(
            {
                "sandbox": has_sandbox,
                "protections": [asdict(finding) for finding in findings],
                "toolchains": [asdict(toolchain) for toolchain in toolchains],
            }
        )
        return
    rows = [(finding.protection, "yes" if finding.holds else "NO", finding.promise) for finding in findings]
    print_table(("Protection", "Holds", "Promise"), rows, "<<<")
    for advice in dict.fromkeys(finding.cure for finding in findings if finding.cure):
        protections = ", ".join(finding.protection for finding in findings if finding.cure == advice)
        print_text(f"\n{protections}:\n  {advice}")
    print_text()
    print_table(("Bots can use", "Version"), [(one.program, one.version) for one in toolchains], "<<")
    for toolchain in unusable:
        print_text(f"\n{toolchain.program}:\n  {toolchain.cure}")
    if has_sandbox:
        print_text("\nBots run in the sandbox here.")
    else:
        print_text("\nThere is no sandbox here: run only bots that you trust.")
