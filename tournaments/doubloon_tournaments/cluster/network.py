"""Configures Dask for every process of a cluster, and checks that the scheduler can be reached."""

from __future__ import annotations

import logging
import socket
import ssl

import dask.config
from distributed import Security

from doubloon_common import system
from doubloon_common.errors import BadInput
from doubloon_tournaments.cluster.folder import ClusterFolder

CONNECT_TIMEOUT = 10
CONNECT_RETRY_SECONDS = WORKER_POLL_SECONDS = 1.0
HEARTBEAT_TIMEOUT = 30
"""Seconds after which a worker, or the scheduler, is taken to be gone."""
UNUSED_HTTP = "127.0.0.1:0"
"""Dask opens a plain HTTP port even with no dashboard. Ours has no routes, and is closed once it is open."""

_SETTINGS = {
    "scheduler.http.routes": [],
    "worker.http.routes": [],
    "scheduler.worker-ttl": f"{HEARTBEAT_TIMEOUT}s",
    "comm.timeouts.connect": f"{CONNECT_TIMEOUT}s",
    # The runner decides where a sitting runs, and whether it is run again.
    "scheduler.allowed-failures": 0,
    "scheduler.work-stealing": False,
    "scheduler.active-memory-manager.start": False,
    # A frozen bot is uploaded as a task's argument.
    "admin.large-graph-warning-threshold": "1TB",
    # These wake up to a thousand times a second, on cores where bots are being timed.
    "worker.profile.enabled": False,
    "admin.tick.interval": "1s",
    "admin.system-monitor.interval": "5s",
    "admin.system-monitor.gil.enabled": False,
    "diagnostics.nvml": False,
}


def set_up_dask(cluster: ClusterFolder) -> Security:
    """Applies our settings to Dask in this process, and returns the cluster's TLS configuration."""
    dask.config.set({f"distributed.{key}": value for key, value in _SETTINGS.items()})
    # Dask logs a traceback for each peer that leaves. We say what that means instead.
    for name in "distributed", "distributed.client", "distributed.gc", "tornado.application":
        logging.getLogger(name).setLevel(logging.CRITICAL)
    system.raise_open_file_limit()
    member = {f"tls_{role}_cert": str(cluster.member) for role in ("client", "scheduler", "worker")}
    no_other_key = {f"tls_{role}_key": None for role in ("client", "scheduler", "worker")}
    return Security(require_encryption=True, tls_ca_file=cluster.authority, **member, **no_other_key)


def probe_scheduler(cluster: ClusterFolder) -> str:
    """Connects once, and returns this machine's address as the scheduler sees it.

    Raises OSError if no scheduler answers, and BadInput if its certificate is another cluster's. Dask
    itself would mistake a wrong certificate for a scheduler that has not started yet.
    """
    with socket.create_connection(cluster.scheduler, CONNECT_TIMEOUT) as plain:
        try:
            with cluster.tls().wrap_socket(plain) as connection:
                # In TLS 1.3 a client learns that it is refused only when it reads. Dask's server sends first.
                if not connection.recv(1):
                    raise ConnectionResetError("it closed the connection")
                return str(connection.getsockname()[0])
        except ssl.SSLEOFError:
            raise
        except ssl.SSLError as error:
            raise BadInput(
                f"What listens at {cluster.scheduler} does not share the certificates in {cluster.path} "
                f"({getattr(error, 'verify_message', error.reason)}). "
                "Copy the folder that the scheduler was started with, and check both machines' dates."
            ) from None


def no_scheduler_message(cluster: ClusterFolder, error: OSError) -> str:
    """Returns the message for a failed `probe_scheduler`."""
    return f"No scheduler answers at {cluster.scheduler} ({error.strerror or error})."
