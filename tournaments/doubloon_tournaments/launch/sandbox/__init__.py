"""Internal. Walls around a stranger's bot, made of bubblewrap, seccomp and cgroups. See docs/security.md."""

from doubloon_tournaments.launch.sandbox.choice import choose_sandbox as choose_sandbox
from doubloon_tournaments.launch.sandbox.diagnosis import Finding as Finding, diagnose as diagnose
from doubloon_tournaments.launch.sandbox.walls import WALLS as WALLS, Sandbox as Sandbox
