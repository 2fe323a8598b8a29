import shutil
import ssl
import stat
import sys
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from doubloon_common.addresses import Address
from doubloon_common.errors import BadInput
from doubloon_tournaments.cli.cluster import chosen_cluster
from doubloon_tournaments.cluster.folder import FORMAT, create_cluster, read_cluster, read_reachable_address
from tests.commands import doubloon


@pytest.fixture
def folder(tmp_path):
    return create_cluster(tmp_path / "cluster", "127.0.0.1:8786").path


def test_init_makes_a_folder_whose_key_only_its_owner_can_read(tmp_path):
    made = doubloon("cluster", "init", "my cluster", "--listen", "127.0.0.1:8786", cwd=tmp_path)
    assert "doubloon cluster worker 'my cluster'" in made.out
    cluster = read_cluster(tmp_path / "my cluster")
    assert cluster.scheduler == Address("127.0.0.1", 8786)
    assert stat.S_IMODE(cluster.member.stat().st_mode) == 0o600
    assert cluster.tls().verify_mode == ssl.CERT_REQUIRED
    assert [file.name for file in cluster.path.iterdir() if "PRIVATE KEY" in file.read_text()] == [
        "member.pem"
    ]


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_folder_of_every_format_opens(tmp_path, number):
    """Each folder is as `init` wrote it, but without the private key, which is the number 1."""
    folder = shutil.copytree(Path(__file__).parent / "formats" / str(number), tmp_path / "cluster")
    key = ec.derive_private_key(1, ec.SECP256R1()).private_bytes(
        Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()
    )
    (folder / "member.pem").write_bytes(key + (folder / "member.pem").read_bytes())
    assert read_cluster(folder).scheduler == Address("127.0.0.1", 8786)


def test_the_certificates_of_two_clusters_do_not_make_one(folder, tmp_path):
    shutil.copy(create_cluster(tmp_path / "other", "127.0.0.1:8786").member, folder)
    with pytest.raises(BadInput, match="from different clusters"):
        read_cluster(folder)


def test_certificates_are_never_overwritten(folder):
    key = (folder / "member.pem").read_bytes()
    with pytest.raises(BadInput, match="never overwritten"):
        create_cluster(folder, "127.0.0.1:8786")
    assert (folder / "member.pem").read_bytes() == key


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("0.0.0.0:8786", "not an address that another machine can connect to"),
        ("[::]:8786", "not an address that another machine can connect to"),
        ("0:8786", "not an address that another machine can connect to"),
        ("127.0.0.1:0", "cannot be 0"),
        ("127.0.0.1", "HOST:PORT"),
        ('a"b:8786', "neither a host name"),
        ("a..b:8786", "neither a host name"),
        (f"{'a' * 64}:8786", "neither a host name"),
    ],
)
def test_an_address_that_cannot_be_reached_is_refused_and_nothing_is_made(tmp_path, address, cause):
    with pytest.raises(BadInput, match=cause):
        create_cluster(tmp_path / "cluster", address)
    assert not (tmp_path / "cluster").exists()


@pytest.mark.parametrize(
    "address", ["localhost:1", "[::1]:8786", "[::ffff:127.0.0.1]:8786", "127.0.0.2:65535"]
)
def test_names_and_both_kinds_of_ip_address_are_accepted(address):
    assert str(read_reachable_address(address)) == address


def test_a_folder_that_was_edited_or_copied_on_windows_reads_the_same(folder):
    (folder / "cluster.toml").write_text('\r\nScheduler = " 127.0.0.1:8786"\r\n', encoding="utf-16")
    for file in folder.glob("*.pem"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert read_cluster(folder).scheduler == Address("127.0.0.1", 8786)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("member.pem", None, "it has no member.pem"),
        ("member.pem", "", "damaged"),
        ("authority.pem", "", "damaged|empty"),
        ("authority.pem", "é", "damaged"),
        ("cluster.toml", 'sheduler = "127.0.0.1:1"', "line 1.*'scheduler'"),
        ("cluster.toml", "scheduler = 8786", "must be text"),
        ("cluster.toml", "format = 99\nschedulers = []", "in format 99.*Upgrade Doubloon"),
        ("cluster.toml", "# nothing", "HOST:PORT"),
    ],
)
def test_a_broken_folder_says_what_is_wrong(folder, name, text, cause):
    (folder / name).unlink()
    if text is not None:
        (folder / name).write_text(text, encoding="utf-8")
    with pytest.raises(BadInput, match=cause):
        read_cluster(folder)


@pytest.mark.parametrize("package", ["distributed", "cryptography"])
def test_without_the_extra_it_says_what_to_install(folder, monkeypatch, package):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(BadInput, match=r'pip install "\.\[cluster\]"'):
        chosen_cluster(folder, None)


def test_a_wait_needs_a_cluster():
    with pytest.raises(BadInput, match="needs --cluster"):
        chosen_cluster(None, "1m")
