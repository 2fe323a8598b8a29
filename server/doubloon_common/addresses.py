"""HOST:PORT, as people write it."""

from __future__ import annotations

import ipaddress
from typing import NamedTuple

from doubloon_common.errors import BadInput


class Address(NamedTuple):
    host: str
    """Without the brackets of an IPv6 address."""
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host.lower() == "localhost"


def read_address(text: str) -> Address:
    host, _, port = text.strip().rpartition(":")
    bare = host.removeprefix("[").removesuffix("]")
    sound_port = port.isascii() and port.isdigit() and len(port) <= 5 and int(port) < 65536
    if not bare or "/" in bare or (":" in bare and bare == host) or not sound_port:
        raise BadInput(f"An address reads HOST:PORT, as in 127.0.0.1:7700, not {text[:80]!r}.")
    return Address(bare, int(port))
