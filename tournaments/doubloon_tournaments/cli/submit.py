"""The `doubloon submit` command."""

from __future__ import annotations

import os
import textwrap
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from doubloon_common.errors import BadInput
from doubloon_tournaments.cli import options
from doubloon_tournaments.cli.exit_codes import FAULTY, MACHINE_FAILED
from doubloon_tournaments.cli.terminal import print_json, print_stderr, print_text, shell_command

TOKEN_VARIABLE = "DOUBLOON_CONTEST_TOKEN"


def submit(
    url: Annotated[str, Argument(metavar="URL", help="The contest's address.")],
    bot: Annotated[str, Argument(metavar="BOT", help="A .py file, a folder or a zip.")],
    token: Annotated[
        str | None,
        Option("--token", metavar="TOKEN", envvar=TOKEN_VARIABLE, help="From the organizer, or URL/account."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Upload a bot to a contest, and wait for the result of its check."""
    import tempfile

    from doubloon_tournaments.contest.client import Client
    from doubloon_tournaments.entrant_tools.check_result import CheckStatus
    from doubloon_tournaments.launch.frozen import freeze, pack
    from doubloon_tournaments.launch.source import find_source

    # A name such as bot.zip is also a valid host, which must not be sent the token.
    if "://" not in url and ("://" in bot or (os.path.lexists(url) and not os.path.lexists(bot))):
        command = shell_command("doubloon", "submit", bot, url)
        raise BadInput(f"The contest's address comes first, and then the bot: {command}")
    if not token:
        advice = "It comes from the organizer, or from the page /account on the contest's site."
        raise BadInput(f"Give your token with --token, or in {TOKEN_VARIABLE}. {advice}")
    client = Client(url, token)
    if client.url.startswith("http:") and not client.is_local:
        print_stderr("Warning: This address is plain HTTP, so your token can be intercepted.")
    conditions = client.conditions()
    source = find_source(bot, conditions.game, Path())
    with tempfile.TemporaryDirectory(prefix="doubloon-") as scratch:
        folder = Path(scratch)
        pack(folder, freeze(source, folder, conditions.limits.size), folder / "bot.zip")
        submission = client.send(folder / "bot.zip")
    print_stderr(f"Uploaded as submission {submission['id']}. Its check continues if you stop waiting.")
    submission = client.await_verdict(submission)
    if as_json:
        print_json(submission)
    else:
        _print_verdict(submission, client.url, passed=submission["status"] == CheckStatus.PASSED)
    if submission["status"] != CheckStatus.PASSED:
        raise Exit(MACHINE_FAILED if submission["status"] == CheckStatus.UNCHECKED else FAULTY)


def _print_verdict(submission: dict[str, Any], url: str, *, passed: bool) -> None:
    if passed:
        state = "is now active" if submission["active"] else "is not active: you have since chosen another"
        print_text(f"Passed. Version {submission['version']} ({submission['hash'][:12]}) {state}.")
    else:
        print_text(f"{submission['status'].capitalize()}. Any earlier version of yours keeps playing.")
        print_text(textwrap.indent(submission["reason"], "    "))
        # From the referee's first note onwards, the log only repeats the reason.
        if printed := submission["log"].partition("[referee]")[0].splitlines():
            print_text("The end of what it printed before that:")
            print_text(textwrap.indent("\n".join(printed[-10:]), "    "))
    for warning in submission["warnings"]:
        print_text(f"Warning: {warning}")
    print_text(f"Your versions, games and logs are at {url}/me")
