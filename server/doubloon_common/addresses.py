"""Parses and formats network addresses of the form HOST:PORT."""

import ipaddress
from typing import NamedTuple

from doubloon_common.errors import BadInput


class Address(NamedTuple):
    """A host and a port. `str` formats it as HOST:PORT."""

    host: str
    """A host name or an IP address. An IPv6 address is kept without its brackets."""
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        """Whether only this machine can reach the address."""
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host.lower() == "localhost"


def read_address(text: str) -> Address:
    """Parses HOST:PORT, where an IPv6 host is in brackets. Raises BadInput for any other text."""
    host, _, port = text.strip().rpartition(":")
    name = host.removeprefix("[").removesuffix("]")
    valid_port = port.isascii() and port.isdigit() and len(port) <= 5 and int(port) < 65536
    if not name or "/" in name or (":" in name and name == host) or not valid_port:
        raise BadInput(f"An address must be HOST:PORT, as in 127.0.0.1:7700, not {text[:80]!r}.")
    return Address(name, int(port))
