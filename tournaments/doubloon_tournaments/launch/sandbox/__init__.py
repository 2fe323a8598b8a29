"""Walls around a stranger's bot, made of bubblewrap, seccomp and cgroups. See docs/security.md."""

from doubloon_tournaments.launch.sandbox.choice import choose_sandbox
from doubloon_tournaments.launch.sandbox.diagnosis import Finding, diagnose
from doubloon_tournaments.launch.sandbox.walls import WALLS, Sandbox

__all__ = ["WALLS", "Finding", "Sandbox", "choose_sandbox", "diagnose"]
