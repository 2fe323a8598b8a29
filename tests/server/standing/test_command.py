"""The `doubloon referee` command: tokens, TLS, draining and bad input."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from doubloon.v1 import tables_pb2
from doubloon_common.addresses import Address, read_address
from doubloon_common.errors import BadInput
from doubloon_server.standing.capacity import Capacity
from doubloon_server.standing.server import StandingReferee, Tls, check_exposure
from doubloon_server.tokens import read_token
from tests.commands import TIMEOUT, doubloon, start_doubloon
from tests.server.standing.clients import TOKEN, Client, refused, standing

EXAMPLE = Path(__file__).parents[3] / "examples" / "open_table.py"
VARIABLE = "DOUBLOON_ORGANIZER_TOKEN"


@pytest.fixture(autouse=True)
def no_settings_from_outside(monkeypatch):
    for name in VARIABLE, "DOUBLOON_TLS":
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    """A folder with two certificates for loopback, and their keys."""
    folder = tmp_path_factory.mktemp("pem")
    for name in "own", "other":
        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=referee "
            f"-addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.crt"
        )
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


@contextmanager
def running(*flags, cwd, env=None):
    with start_doubloon("referee", "--listen", "127.0.0.1:0", *flags, cwd=cwd, env=env) as process:
        try:
            yield process
        finally:
            process.kill()


def run_example(address, token=TOKEN, **env):
    return subprocess.run(
        [sys.executable, EXAMPLE, address],
        env={**os.environ, VARIABLE: token, **env},
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )


def assert_played(run):
    assert run.returncode == 0, run.stderr
    last_round = json.loads(re.search(r"Round 3: (.*)", run.stdout)[1])
    assert re.findall(r"with (-?\d+) points. No fault.", run.stdout) == list(map(str, last_round))


def test_the_example_plays_a_table_with_the_token_that_is_shown_once(tmp_path):
    with running(cwd=tmp_path) as process:
        shown = "".join(process.stdout.readline() for _ in range(3))
        address, token = re.search(rf"on (\S+), without TLS.*{VARIABLE}=(\w{{32}})", shown, re.S).groups()
        assert_played(run_example(address, token))
        process.terminate()
        assert token not in "".join(process.communicate(timeout=TIMEOUT))
        assert process.returncode == 0


def test_with_tls_only_callers_that_trust_the_certificate_get_in(pem, tmp_path):
    # As Windows saves them.
    (tmp_path / "token").write_text(f"{TOKEN}\r\n", encoding="utf-16")
    (tmp_path / "cert").write_text((pem / "own.crt").read_text(), encoding="utf-8-sig", newline="\r\n")
    flags = "--json", "--token-file", "token", "--tls-cert", "cert", "--tls-key", pem / "own.key"
    with running(*flags, cwd=tmp_path, env={VARIABLE: "loses-to-the-token-file"}) as process:
        started = json.loads(process.stdout.readline())
        assert (started["tls"], started["token"]) == (True, None)
        address, own = started["address"], str(pem / "own.crt")
        assert_played(run_example(address, DOUBLOON_TLS=own))
        assert_played(run_example(address, DOUBLOON_TLS="system", GRPC_DEFAULT_SSL_ROOTS_FILE_PATH=own))
        assert "UNAVAILABLE" in run_example(address, DOUBLOON_TLS="system").stderr
        with refused("UNAVAILABLE"):
            Client(address).list()


def test_on_sigterm_open_tables_play_on_and_their_records_can_be_fetched(tmp_path):
    with running("--json", "--drain-time", "5m", cwd=tmp_path, env={VARIABLE: TOKEN}) as process:
        organizer = Client(json.loads(process.stdout.readline())["address"])
        opened = organizer.open()
        health = HealthStub(organizer.channel).Watch(HealthCheckRequest(), timeout=TIMEOUT)
        assert next(health).status == HealthCheckResponse.SERVING
        process.terminate()
        assert next(health).status == HealthCheckResponse.NOT_SERVING
        with refused("UNAVAILABLE", "shutting down"):
            organizer.open()
        assert not any(seat.HasField("fault") for seat in organizer.play(opened).seats)
        printed = "".join(process.communicate(timeout=TIMEOUT))
        assert process.returncode == 0
        assert not any(token in printed for token in (TOKEN, opened.spectator_token, *opened.seat_tokens))


@pytest.mark.parametrize(
    ("drain_time", "signals", "status"),
    [("0", [signal.SIGTERM], 0), ("1h", [signal.SIGTERM] * 2, 130), ("1h", [signal.SIGINT], 130)],
    ids=["the drain time runs out", "a second SIGTERM", "Ctrl-C"],
)
def test_unfinished_tables_are_stopped_and_their_spectators_told(tmp_path, drain_time, signals, status):
    with running("--json", "--drain-time", drain_time, cwd=tmp_path, env={VARIABLE: TOKEN}) as process:
        organizer = Client(json.loads(process.stdout.readline())["address"])
        updates = organizer.watch(organizer.open().table.id)
        next(updates)
        for number in signals[:-1]:
            process.send_signal(number)
            assert "Draining" in process.stderr.readline()
        process.send_signal(signals[-1])
        assert [message.table.state for message in updates] == [tables_pb2.TABLE_STATE_STOPPED]
        assert "Stopped 1 unfinished table." in process.communicate(timeout=TIMEOUT)[1]
        assert process.returncode == status


@pytest.mark.parametrize("listen", ["0.0.0.0:7700", "[::]:7700", "192.0.2.1:7700", "127.0.0.1.example:7700"])
def test_an_address_beyond_loopback_needs_tls_or_insecure(listen):
    """Only the check is called, so that nothing is bound even if it fails."""
    with pytest.raises(BadInput, match="--tls-cert and --tls-key, or --insecure"):
        check_exposure(read_address(listen), None, insecure=False)
    check_exposure(read_address(listen), None, insecure=True)
    check_exposure(read_address(listen), Tls("certificate", "key"), insecure=False)


def test_the_address_is_checked_before_it_is_bound(monkeypatch):
    monkeypatch.setattr(Address, "is_loopback", False)
    with pytest.raises(BadInput, match="--insecure"):
        StandingReferee(Address("127.0.0.1", 0), TOKEN, Capacity())
    StandingReferee(Address("127.0.0.1", 0), TOKEN, Capacity(), insecure=True).stop()


@pytest.mark.parametrize(
    ("certificate", "key", "advice"),
    [
        ("own.key", "own.crt", "no PEM certificate"),
        ("own.crt", "own.crt", "no PEM private key"),
        ("own.crt", "other.key", "Is the key the certificate's own?"),
    ],
)
def test_invalid_tls_files_are_refused_with_advice(pem, certificate, key, advice):
    tls = Tls((pem / certificate).read_text(), (pem / key).read_text())
    with pytest.raises(BadInput, match=re.escape(advice)):
        StandingReferee(Address("127.0.0.1", 0), TOKEN, Capacity(), tls)


@pytest.mark.parametrize("token", ["", "too-short", "two words and a good length", "sixteen-letters-é"])
def test_an_invalid_token_is_refused_without_being_shown(token):
    with pytest.raises(BadInput, match="16 to 256") as refusal:
        read_token(token, VARIABLE)
    assert not token or token not in str(refusal.value)


def test_a_port_in_use_is_bad_input(tmp_path):
    with standing() as organizer:
        run = doubloon("referee", "--listen", organizer.address, cwd=tmp_path, status=2)
    assert "Is the port in use" in run.err
    assert not run.out


def test_a_certificate_without_its_key_is_bad_input(pem):
    run = doubloon("referee", "--listen", "127.0.0.1:0", "--tls-cert", "own.crt", cwd=pem, status=2)
    assert "both --tls-cert and --tls-key" in run.err
