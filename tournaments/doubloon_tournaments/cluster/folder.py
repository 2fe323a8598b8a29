"""The cluster folder, which holds the scheduler's address and the certificates. Every machine has a copy."""

from __future__ import annotations

import ipaddress
import re
import socket
import ssl
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from doubloon_common.addresses import Address, read_address
from doubloon_common.errors import BadInput
from doubloon_common.shell import shell_command
from doubloon_tournaments.cluster.certificates import is_signed_by, issue_certificates
from doubloon_tournaments.files.text import read_text
from doubloon_tournaments.files.toml import Section
from doubloon_tournaments.launch.sandbox.mounts import check_hidden

SETTINGS_FILE, AUTHORITY, MEMBER = "cluster.toml", "authority.pem", "member.pem"
FORMAT = 1
"""The version of the folder's format. Every earlier version must still open: see formats/ in the tests."""
_MAX_CERTIFICATE_BYTES = 1 << 16


@dataclass(frozen=True)
class ClusterFolder:
    """The checked contents of a cluster folder."""

    path: Path
    scheduler: Address
    authority: str
    """The certificate of the cluster's certificate authority, as PEM."""

    @property
    def member(self) -> Path:
        """The path of the PEM file with the certificate and private key that every machine presents."""
        return self.path.absolute() / MEMBER

    def command(self, role: str) -> str:
        """Returns the shell command that starts this cluster's "scheduler" or a "worker"."""
        return shell_command("doubloon", "cluster", role, self.path)

    def tls(self) -> ssl.SSLContext:
        """Returns the TLS context for the client end of a connection."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        # The authority has signed only one certificate, so checking the host name would prove nothing more.
        context.check_hostname = False
        context.load_verify_locations(cadata=self.authority)
        context.load_cert_chain(self.member)
        return context


def create_cluster(path: Path, listen: str) -> ClusterFolder:
    """Creates a cluster folder with new certificates, for a scheduler at the address `listen`."""
    address = read_reachable_address(listen)
    if path.is_file() or any(path.glob("*")):
        raise BadInput(f"{path} is not empty, and certificates are never overwritten. Name a new folder.")
    _check_hidden_from_bots(path)
    authority, member = issue_certificates()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        (path / MEMBER).touch(mode=0o600, exist_ok=False)
    except (PermissionError, NotADirectoryError) as error:
        raise BadInput(f"Cannot write in {path}: {error.strerror}. Name another folder.") from None
    (path / MEMBER).write_bytes(member)
    (path / AUTHORITY).write_bytes(authority)
    (path / SETTINGS_FILE).write_text(f'format = {FORMAT}\nscheduler = "{address}"\n', encoding="utf-8")
    return read_cluster(path)


def read_cluster(path: Path) -> ClusterFolder:
    """Reads a cluster folder. Raises BadInput if it is incomplete or damaged, or if bots could read it."""
    if missing := [name for name in (SETTINGS_FILE, AUTHORITY, MEMBER) if not (path / name).is_file()]:
        raise BadInput(
            f"{path} is not a cluster's folder: it has no {missing[0]}. "
            "Make one with `doubloon cluster init`, or copy the whole folder from the machine that has it."
        )
    _check_hidden_from_bots(path)
    settings = Section.read(path / SETTINGS_FILE, "cluster file")
    if (found := settings.number("format", 1, 1_000_000) or 1) > FORMAT:
        raise BadInput(f"{path} is in format {found}, newer than the supported {FORMAT}. Upgrade Doubloon.")
    settings.check_keys(["format", "scheduler"])
    with settings.at("scheduler"):
        address = read_reachable_address(settings.get("scheduler", str) or "")
    authority = read_text(path / AUTHORITY, "certificate", _MAX_CERTIFICATE_BYTES)
    cluster = ClusterFolder(path, address, authority)
    try:
        cluster.tls()
        matched = is_signed_by(authority.encode(), cluster.member.read_bytes())
    except PermissionError:
        raise BadInput(f"This user has no permission to read {cluster.member}. Change its owner.") from None
    except (ssl.SSLError, ValueError, TypeError):
        raise BadInput(f"{AUTHORITY} or {MEMBER} in {path} is damaged. Copy both again, unchanged.") from None
    if not matched:
        raise BadInput(f"{AUTHORITY} and {MEMBER} in {path} are from different clusters. Copy both again.")
    return cluster


def _check_hidden_from_bots(path: Path) -> None:
    try:
        check_hidden(path)
    except BadInput:
        raise BadInput(f"Even a sandboxed bot could read the key in {path}. Keep it elsewhere.") from None


def read_reachable_address(text: str) -> Address:
    """Parses an address to listen on. Raises BadInput if other machines could not connect to it."""
    address = read_address(text)
    if address.port == 0:
        raise BadInput(f"The other machines must know the port, so it cannot be 0. Try {address.host}:8786.")
    if not re.fullmatch(r"[\w:-]{1,63}(\.[\w-]{1,63})*\.?|[\da-fA-F:.]+:[\d.]+", address.host, re.ASCII):
        raise BadInput(f"{address.host[:80]!r} is neither a host name nor an IP address.")
    with suppress(socket.gaierror):
        refuse_wildcard(address, socket.AI_NUMERICHOST)
    return address


def refuse_wildcard(address: Address, flags: int = 0) -> None:
    """Raises BadInput if the address resolves to a wildcard such as 0.0.0.0.

    Given a wildcard, Dask would look for a route to a public address in order to learn its own.
    """
    for *_, (host, *_) in socket.getaddrinfo(*address, flags=flags):
        if ipaddress.ip_address(host).is_unspecified:
            raise BadInput(
                f"{address.host} is not an address that another machine can connect to. "
                "Give this machine's address on the cluster's network."
            )
