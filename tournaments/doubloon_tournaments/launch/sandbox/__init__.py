"""Walls around a stranger's bot."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from doubloon_rules.errors import BadInput

__all__ = ["Sandbox", "choose_sandbox"]


@dataclass(frozen=True)
class Sandbox:
    protections: tuple[str, ...] = ()
    warning: str | None = None

    def get_ready(self, shelf: Path) -> None:
        """Without walls there is nothing to check."""


def choose_sandbox(mode: str) -> Sandbox:
    if mode == "required":
        raise BadInput("There is no sandbox.")
    return Sandbox(warning=None if mode == "off" else "Bots run without a sandbox.")
