import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.files.text import read_text

TEXT = 'name = "Café – €5"\nseats = 4\n'  # noqa: RUF001


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    path = tmp_path / "league.toml"
    path.write_bytes(TEXT.replace("\n", newline).encode(encoding))
    assert read_text(path, "league file", 1000) == TEXT


def test_a_missing_file_is_refused_with_the_nearest_name(tmp_path):
    (tmp_path / "League.toml").touch()
    with pytest.raises(BadInput, match=r"no league file at .*leage\.toml\. Did you mean .*League\.toml\?"):
        read_text(tmp_path / "leage.toml", "league file", 1000)


def test_a_file_in_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(BadInput, match="There is no league file"):
        read_text(tmp_path / "nowhere" / "league.toml", "league file", 1000)


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(BadInput, match="is a folder"):
        read_text(tmp_path, "league file", 1000)


@pytest.mark.parametrize("data", [b"PK\3\4\0\0\0\0junk", b"\x81\x8d\x8f", b"\xff\xfea\0b"])
def test_a_binary_file_is_refused(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(BadInput, match="not a text file"):
        read_text(tmp_path / "file", "league file", 1000)


def test_a_file_may_reach_the_limit_but_not_pass_it(tmp_path):
    (tmp_path / "file").write_text("x" * 1000)
    assert len(read_text(tmp_path / "file", "league file", 1000)) == 1000
    with pytest.raises(BadInput, match="the limit is 999 bytes"):
        read_text(tmp_path / "file", "league file", 999)
