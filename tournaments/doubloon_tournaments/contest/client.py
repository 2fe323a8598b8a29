"""The HTTP client for a contest's API. It uses urllib, so entrants do not need the `contest` extra."""

from __future__ import annotations

import json
import os
import re
import ssl
import time
from http.client import HTTPException
from pathlib import Path
from typing import Any, BinaryIO
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, HTTPSHandler, ProxyHandler, Request, build_opener

import truststore

from doubloon_common.addresses import Address
from doubloon_common.errors import BadInput, MachineFailure
from doubloon_rules.registry import Setup
from doubloon_tournaments.config.conditions import Conditions
from doubloon_tournaments.config.limits import LIMIT_READERS, Limits
from doubloon_tournaments.entrant_tools.check_result import CheckStatus

TIMEOUT = 120.0
"""The seconds to wait for one response, and for a server to come back while a verdict is awaited."""
Json = dict[str, Any]
_MAX_RESPONSE_BYTES = 16 << 20
_GATEWAY_ERRORS = (502, 503, 504)
_CERTIFICATE_ADVICE = (
    "Check the address and this machine's date. If the organizer has a certificate authority of their own, "
    "set SSL_CERT_FILE to its PEM file."
)


class Unreachable(BadInput):
    """The contest's server did not respond, or a proxy reported that it is down."""


class _NoRedirects(HTTPRedirectHandler):
    """Refuses redirects, because following one would send the token to another address."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


class Client:
    """Calls the API of the contest at `url`. Raises BadInput if the address or token is malformed."""

    def __init__(self, url: str, token: str | None = None) -> None:
        url = url.strip()
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            self.is_local = Address(parts.hostname or "", parts.port or 0).is_loopback
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
            raise BadInput("A contest's address looks like https://cup.example.org or http://127.0.0.1:8000.")
        if "://" not in url and not self.is_local:
            parts = parts._replace(scheme="https")
        # The path is dropped, so that the address of any of the contest's pages works.
        self.url = f"{parts.scheme}://{parts.netloc}"
        self._headers = {} if token is None else {"Authorization": f"Bearer {_checked_token(token)}"}
        proxies = ProxyHandler({} if self.is_local else None)
        self._opener = build_opener(_NoRedirects, proxies, HTTPSHandler(context=_tls_context()))

    def conditions(self) -> Conditions:
        """Downloads the contest's game, seats, rules and limits."""
        about = self._request("contest")
        try:
            Setup.read(about["game"], about["seats"], about["rules"])
            limits = Limits()
            for key in LIMIT_READERS:
                if (limit := about["limits"][key]) is not None:
                    limits = limits.with_limit(key, f"{limit}B" if key in ("memory", "size") else limit)
        except BadInput as error:
            raise BadInput(f"This Doubloon cannot play {self.url}'s rules. Upgrade it. {error}") from None
        except (KeyError, TypeError, AttributeError):
            raise self._not_a_contest() from None
        return Conditions(about["game"], about["seats"], about["rules"], limits)

    def send(self, zip_path: Path) -> Json:
        """Uploads a zipped bot, and returns the new submission as the API describes it."""
        # Ask first, because a rejection in the middle of an upload can look like a broken connection.
        if reason := self._request("me").get("cannot_submit"):
            raise BadInput(reason)
        headers = {"Content-Type": "application/zip", "Content-Length": str(zip_path.stat().st_size)}
        with zip_path.open("rb") as file:
            return self._request("submissions", file, headers)

    def await_verdict(self, submission: Json) -> Json:
        """Polls until the submission has been checked, and returns it. The server may restart meanwhile."""
        delay, last_contact = 0.1, time.monotonic()
        while submission["status"] == CheckStatus.WAITING:
            time.sleep(delay)
            delay = min(delay * 1.3, 3)
            try:
                submission, last_contact = (
                    self._request(f"submissions/{int(submission['id'])}"),
                    time.monotonic(),
                )
            except Unreachable as error:
                if time.monotonic() - last_contact > TIMEOUT:
                    advice = f"The bot was received. Its verdict will be at {self.url}/me"
                    raise MachineFailure(f"{error}\n{advice}") from None
        return submission

    def _request(
        self, path: str, body: BinaryIO | None = None, headers: dict[str, str] | None = None
    ) -> Json:
        request = Request(f"{self.url}/api/v1/{path}", body, self._headers | (headers or {}))
        try:
            try:
                with self._opener.open(request, timeout=TIMEOUT) as response:
                    return self._parse(response.read(_MAX_RESPONSE_BYTES))
            except HTTPError as error:
                with error:
                    raise self._error_for(error) from None
        except (OSError, HTTPException, UnicodeError) as error:
            cause = getattr(error, "reason", error)
            if isinstance(cause, ssl.SSLCertVerificationError):
                problem = f"The certificate of {self.url} is not trusted: {cause.verify_message.rstrip('.')}."
                raise BadInput(f"{problem} {_CERTIFICATE_ADVICE}") from None
            raise Unreachable(f"Cannot reach {self.url}: {cause}. Check the address, or try later.") from None

    def _parse(self, data: bytes) -> Json:
        try:
            parsed = json.loads(data)
        except (ValueError, RecursionError):
            parsed = None
        if not isinstance(parsed, dict):
            raise self._not_a_contest()
        return parsed

    def _error_for(self, error: HTTPError) -> Exception:
        if error.code in _GATEWAY_ERRORS:
            return Unreachable(f"The contest at {self.url} is down (HTTP {error.code}). Try later.")
        if error.code < 400:
            return BadInput(f"{self.url} redirects to {error.headers.get('Location')}. Use that address.")
        try:
            message = str(self._parse(error.read(_MAX_RESPONSE_BYTES))["error"])
        except (BadInput, KeyError):
            too_large = f"A proxy in front of {self.url} refuses a bot this large. Tell the organizer."
            return BadInput(too_large) if error.code == 413 else self._not_a_contest()
        return MachineFailure(message) if error.code >= 500 else BadInput(message)

    def _not_a_contest(self) -> BadInput:
        return BadInput(f"{self.url} does not answer as a Doubloon contest does. Check the address.")


def _tls_context() -> ssl.SSLContext:
    """Returns a context that trusts what the system does, unless OpenSSL's variables name other roots.

    Python's own context trusts nothing in python.org's build for macOS.
    """
    if os.environ.keys() & {"SSL_CERT_FILE", "SSL_CERT_DIR"}:
        return ssl.create_default_context()
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _checked_token(token: str) -> str:
    """Returns the token without quotes. The error omits it, since it may be a real token with one typo."""
    token = token.strip().strip("\"'")
    if not re.fullmatch(r"[!-~]{1,256}", token):
        raise BadInput("That is not a token. It is one word, from the organizer or your account page.")
    return token
