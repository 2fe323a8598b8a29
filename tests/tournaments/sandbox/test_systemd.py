"""What is done in a systemd unit's version 2 cgroup.

A folder of plain files stands in for the cgroup, and a script for systemctl. The defaults are those of
systemd.service(5): OOMPolicy is `stop`, unless Delegate is on.
"""

import os
import sys

import pytest

from doubloon_tournaments.launch.sandbox import cgroups, detection
from tests.commands import write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has cgroups.")


@pytest.fixture
def unit(tmp_path, monkeypatch):
    """Returns a function that puts this process in a unit with the given members and settings."""

    def make(members, settings, name="system.slice/league.service"):
        group = tmp_path / name
        write(group / "cgroup.controllers", "cpu memory pids")
        write(group / "cgroup.subtree_control", "")
        write(group / "cgroup.procs", "\n".join(map(str, members)))
        manager = "--user" if "user@" in name else "--system"
        script = f"#!/bin/sh\n[ $1 = {manager} ] && printf '%s\\n' {settings}\n"
        write(tmp_path / "bin/systemctl", script).chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))
        monkeypatch.setattr(cgroups, "_own_group", lambda controller: None if controller else group)
        return group

    return make


def limits_memory(group):
    cgroups.find_parent_cgroups()
    return (group / "cgroup.subtree_control").read_text() == "+memory"


@pytest.mark.parametrize(
    ("settings", "limited"),
    [
        ("LoadState=loaded Delegate=no OOMPolicy=stop", False),
        ("LoadState=loaded Delegate=yes OOMPolicy=kill", False),
        ("LoadState=not-found Delegate=no OOMPolicy=continue", False),
        ("", False),
        ("LoadState=loaded Delegate=no OOMPolicy=continue", True),
        ("LoadState=loaded Delegate=yes OOMPolicy=continue", True),
        ("LoadState=loaded Delegate=yes", True),
    ],
)
def test_the_kernel_limits_memory_only_where_its_kill_would_not_stop_the_unit(unit, settings, limited):
    assert limits_memory(unit([os.getpid()], settings)) == limited


@pytest.mark.parametrize("delegate", ["yes", "no"])
def test_what_started_the_command_is_moved_only_in_a_delegated_unit(unit, delegate):
    name = "user.slice/user@1000.service/app.slice/run-1.scope"
    group = unit([os.getppid()], f"LoadState=loaded Delegate={delegate} OOMPolicy=continue", name)
    assert limits_memory(group) == (delegate == "yes")
    moved = [file.read_text() for file in group.glob("*/cgroup.procs")]
    assert moved == ([str(os.getppid())] if delegate == "yes" else [])


@pytest.mark.parametrize("delegate", ["yes", "no"])
def test_delegation_is_advised_only_where_it_is_missing(unit, delegate):
    unit([os.getpid()], f"LoadState=loaded Delegate={delegate}")
    assert ("systemd-run" in detection._cgroup_advice("memory-limit")) == (delegate == "no")
