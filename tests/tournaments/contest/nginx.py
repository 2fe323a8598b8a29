"""Runs a real nginx with TLS in front of a contest's server, as docs/guides/contests.md sets it up."""

import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.commands import TIMEOUT, wait_until, write

_DOCS = Path(__file__).parents[3] / "docs/guides/contests.md"
_NEW_CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=contest "
    "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
)
# This keeps every file in nginx's own folder, so it needs no privileges.
_CONFIGURATION = """
daemon off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    scgi_temp_path scgi;
    uwsgi_temp_path uwsgi;
    include site.conf;
}
"""


def _documented_site(port, upstream):
    """Returns the site from the docs, with only the port, certificate and server's address changed."""
    [site] = re.findall(r"(?s)```nginx\n(.*?)```", _DOCS.read_text(encoding="utf-8"))
    for documented, ours in [
        ("listen 443", f"listen 127.0.0.1:{port}"),
        ("/etc/letsencrypt/live/contest.example.org/", ""),
        ("http://127.0.0.1:8000", upstream),
    ]:
        assert documented in site
        site = site.replace(documented, ours)
    return site


@contextmanager
def nginx_in_front_of(upstream, folder):
    """Yields the HTTPS address that leads to `upstream`, and the file of its self-signed certificate."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not (program and shutil.which("openssl")):
        pytest.skip("This needs nginx and openssl. Install them, as with: sudo apt-get install nginx openssl")
    # Root's workers would run as nobody, who cannot reach a test's folder.
    write(folder / "nginx.conf", ("user root;" if os.geteuid() == 0 else "") + _CONFIGURATION)
    (folder / "nginx.pid").unlink(missing_ok=True)
    subprocess.run(_NEW_CERTIFICATE.split(), cwd=folder, check=True, capture_output=True, timeout=TIMEOUT)
    # nginx cannot choose a free port, but it takes over a listening socket that NGINX names.
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        write(folder / "site.conf", _documented_site(port, upstream))
        listener.setblocking(False)
        process = subprocess.Popen(
            [program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"],
            env=os.environ | {"NGINX": f"{listener.fileno()};"},
            pass_fds=[listener.fileno()],
        )
    with process:
        try:
            wait_until(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
            assert process.poll() is None, (folder / "error.log").read_text()
            yield f"https://127.0.0.1:{port}", folder / "fullchain.pem"
        finally:
            process.terminate()
