"""A contest as an entrant's commands reach it. This needs only the standard library."""

from __future__ import annotations

import json
import re
import time
from http.client import HTTPException
from pathlib import Path
from typing import Any, BinaryIO
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from doubloon_common.addresses import Address
from doubloon_common.errors import BadInput, MachineFailure
from doubloon_rules.registry import Setup
from doubloon_tournaments.config.conditions import Conditions
from doubloon_tournaments.config.limits import LIMIT_READERS, Limits
from doubloon_tournaments.entrant_tools.check_result import CheckStatus

PATIENCE = 120.0
"""Seconds, for one answer; and for a server to come back while a verdict is awaited."""
_LARGEST_ANSWER = 16 << 20
_GATEWAY_TROUBLE = (502, 503, 504)


class Unreachable(BadInput):
    pass


class _StayPut(HTTPRedirectHandler):
    """A redirect would take the token along to wherever it leads."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class Client:
    def __init__(self, url: str, token: str | None = None) -> None:
        url = url.strip()
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            self.is_local = Address(parts.hostname or "", parts.port or 0).is_loopback
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
            raise BadInput(
                "A contest's address reads like https://contest.example.org or http://127.0.0.1:8000."
            )
        if "://" not in url and not self.is_local:
            parts = parts._replace(scheme="https")
        # The address of any of its pages will do.
        self.url = f"{parts.scheme}://{parts.netloc}"
        self._headers = {} if token is None else {"Authorization": f"Bearer {_checked(token)}"}
        self._opener = build_opener(_StayPut, ProxyHandler({} if self.is_local else None))

    def conditions(self) -> Conditions:
        about = self._ask("contest")
        try:
            Setup.read(about["game"], about["seats"], about["rules"])
            limits = Limits()
            for key in LIMIT_READERS:
                if (limit := about["limits"][key]) is not None:
                    limits = limits.changed(key, f"{limit}B" if key in ("memory", "size") else limit)
        except BadInput as error:
            raise BadInput(
                f"{self.url} has rules that this Doubloon cannot play. Upgrade it. {error}"
            ) from None
        except (KeyError, TypeError, AttributeError):
            raise self._no_contest() from None
        return Conditions(about["game"], about["seats"], about["rules"], limits)

    def send(self, zip_path: Path) -> dict[str, Any]:
        # Asked first, since a refusal in the middle of an upload can look like a broken connection.
        if refusal := self._ask("me").get("cannot_submit"):
            raise BadInput(refusal)
        headers = {"Content-Type": "application/zip", "Content-Length": str(zip_path.stat().st_size)}
        with zip_path.open("rb") as file:
            return self._ask("submissions", file, headers)

    def await_verdict(self, submission: dict[str, Any]) -> dict[str, Any]:
        pause, heard = 0.1, time.monotonic()
        while submission["status"] == CheckStatus.WAITING:
            time.sleep(pause)
            pause = min(pause * 1.3, 3)
            try:
                submission, heard = self._ask(f"submissions/{int(submission['id'])}"), time.monotonic()
            except Unreachable as error:
                if time.monotonic() - heard > PATIENCE:
                    raise MachineFailure(
                        f"{error}\nThe bot was received. Its verdict will be at {self.url}/me"
                    ) from None
        return submission

    def _ask(
        self, path: str, body: BinaryIO | None = None, headers: dict[str, str] | None = None
    ) -> dict[str, Any]:
        request = Request(f"{self.url}/api/v1/{path}", body, self._headers | (headers or {}))
        try:
            try:
                with self._opener.open(request, timeout=PATIENCE) as answer:
                    return self._read(answer.read(_LARGEST_ANSWER))
            except HTTPError as error:
                with error:
                    raise self._refusal(error) from None
        except (OSError, HTTPException, UnicodeError) as error:
            cause = getattr(error, "reason", error)
            raise Unreachable(f"Cannot reach {self.url}: {cause}. Check the address, or try later.") from None

    def _read(self, data: bytes) -> dict[str, Any]:
        try:
            found = json.loads(data)
        except (ValueError, RecursionError):
            found = None
        if not isinstance(found, dict):
            raise self._no_contest()
        return found

    def _refusal(self, error: HTTPError) -> Exception:
        if error.code in _GATEWAY_TROUBLE:
            return Unreachable(f"The contest at {self.url} is down (HTTP {error.code}). Try later.")
        if error.code < 400:
            return BadInput(f"{self.url} leads on to {error.headers.get('Location')}. Give that address.")
        try:
            message = str(self._read(error.read(_LARGEST_ANSWER))["error"])
        except (BadInput, KeyError):
            if error.code == 413:
                return BadInput(
                    f"A proxy in front of {self.url} refuses a bot this large. Tell the organizer."
                )
            return self._no_contest()
        return MachineFailure(message) if error.code >= 500 else BadInput(message)

    def _no_contest(self) -> BadInput:
        return BadInput(f"{self.url} does not answer as a Doubloon contest does. Check the address.")


def _checked(token: str) -> str:
    """The message never quotes it, since it may be a real token with one slip in it."""
    token = token.strip().strip("\"'")
    if not re.fullmatch(r"[!-~]{1,256}", token):
        raise BadInput("That is not a token. It is one word of letters and digits, from the organizer.")
    return token
