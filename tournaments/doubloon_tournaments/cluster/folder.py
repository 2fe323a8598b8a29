"""The folder that every machine of a cluster has a copy of: the scheduler's address, and the certificates."""

from __future__ import annotations

import ipaddress
import re
import shlex
import socket
import ssl
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from doubloon_common.addresses import Address, read_address
from doubloon_common.errors import BadInput
from doubloon_tournaments.cluster.certificates import belong_together, issue
from doubloon_tournaments.files.text import read_text
from doubloon_tournaments.files.toml import Section
from doubloon_tournaments.launch.sandbox.mounts import check_hidden

SETTINGS, AUTHORITY, MEMBER = "cluster.toml", "authority.pem", "member.pem"
FORMAT = 1
"""Of the three files. Every earlier one must still open: see formats/ in the tests."""
_LARGEST_FILE = 1 << 16


@dataclass(frozen=True)
class ClusterFolder:
    path: Path
    scheduler: Address
    authority: str
    """Its certificate, as PEM."""

    @property
    def member(self) -> Path:
        return self.path.absolute() / MEMBER

    def command(self, role: str) -> str:
        return shlex.join(["doubloon", "cluster", role, str(self.path)])

    def tls(self) -> ssl.SSLContext:
        """For the end that calls."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        # The authority has signed one certificate, so a host's name would prove nothing more.
        context.check_hostname = False
        context.load_verify_locations(cadata=self.authority)
        context.load_cert_chain(self.member)
        return context


def create_cluster(path: Path, listen: str) -> ClusterFolder:
    address = reachable(listen)
    if path.is_file() or any(path.glob("*")):
        raise BadInput(f"{path} is not empty, and certificates are never overwritten. Name a new folder.")
    _check_private(path)
    authority, member = issue()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        (path / MEMBER).touch(mode=0o600, exist_ok=False)
    except (PermissionError, NotADirectoryError) as error:
        raise BadInput(f"Cannot write in {path}: {error.strerror}. Name another folder.") from None
    (path / MEMBER).write_bytes(member)
    (path / AUTHORITY).write_bytes(authority)
    (path / SETTINGS).write_text(f'format = {FORMAT}\nscheduler = "{address}"\n', encoding="utf-8")
    return read_cluster(path)


def read_cluster(path: Path) -> ClusterFolder:
    if missing := [name for name in (SETTINGS, AUTHORITY, MEMBER) if not (path / name).is_file()]:
        raise BadInput(
            f"{path} is not a cluster's folder: it has no {missing[0]}. "
            "Make one with `doubloon cluster init`, or copy the whole folder from the machine that has it."
        )
    _check_private(path)
    settings = Section.read(path / SETTINGS, "cluster file")
    if (found := settings.number("format", 1, 1_000_000) or 1) > FORMAT:
        raise BadInput(
            f"{path} is in format {found}, and this Doubloon knows up to {FORMAT}. "
            "Upgrade Doubloon to open it."
        )
    settings.allow(["format", "scheduler"])
    with settings.at("scheduler"):
        address = reachable(settings.get("scheduler", str) or "")
    authority = read_text(path / AUTHORITY, "certificate", _LARGEST_FILE)
    cluster = ClusterFolder(path, address, authority)
    try:
        cluster.tls()
        matched = belong_together(authority.encode(), cluster.member.read_bytes())
    except PermissionError:
        raise BadInput(f"You may not read {cluster.member}. Make this user its owner.") from None
    except (ssl.SSLError, ValueError, TypeError):
        raise BadInput(
            f"{AUTHORITY} or {MEMBER} in {path} is damaged. Copy both again, byte for byte."
        ) from None
    if not matched:
        raise BadInput(f"{AUTHORITY} and {MEMBER} in {path} are of two different clusters. Copy both again.")
    return cluster


def _check_private(path: Path) -> None:
    try:
        check_hidden(path)
    except BadInput:
        raise BadInput(f"Even a sandboxed bot could read the key in {path}. Keep it elsewhere.") from None


def reachable(text: str) -> Address:
    """An address that is both listened on and dialled."""
    address = read_address(text)
    if address.port == 0:
        raise BadInput(f"The other machines must know the port, so it cannot be 0. Try {address.host}:8786.")
    if not re.fullmatch(r"[\w:-]{1,63}(\.[\w-]{1,63})*\.?|[\da-fA-F:.]+:[\d.]+", address.host, re.ASCII):
        raise BadInput(f"{address.host[:80]!r} is neither a host's name nor an IP address.")
    with suppress(socket.gaierror):
        refuse_wildcard(address, socket.AI_NUMERICHOST)
    return address


def refuse_wildcard(address: Address, flags: int = 0) -> None:
    """Given one, Dask would look for a route to a public address, to learn its own."""
    for *_, (host, *_) in socket.getaddrinfo(*address, flags=flags):
        if ipaddress.ip_address(host).is_unspecified:
            raise BadInput(
                f"{address.host} is no address that another machine can call. "
                "Give the one that this machine has on the cluster's network."
            )
