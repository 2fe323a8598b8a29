import pytest

from doubloon_common.errors import BadInput, InputWarning
from doubloon_tournaments.files.text import read_text

TEXT = 'name = "Café – €5"\nseats = 4\n'  # noqa: RUF001


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.filterwarnings("error")
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    path = tmp_path / "league.toml"
    path.write_bytes(TEXT.replace("\n", newline).encode(encoding))
    assert read_text(path, "league file", 1000) == TEXT


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_windows_1252_file_is_read_with_a_warning(tmp_path, newline):
    path = tmp_path / "league.toml"
    path.write_bytes(TEXT.replace("\n", newline).encode("cp1252"))
    with pytest.warns(InputWarning, match=r"league\.toml .* read as Windows-1252"):
        assert read_text(path, "league file", 1000) == TEXT


@pytest.mark.filterwarnings("ignore::doubloon_common.errors.InputWarning")
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("last_line", ["José,Bo,1\n", "1,Bo,José"])
def test_the_only_accent_may_be_on_the_last_line_of_a_large_file(tmp_path, encoding, last_line):
    text = "Ann,Bo,1\n" * 200_000 + last_line
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file", "results file", 10**7).splitlines() == text.splitlines()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("text", ["", "x", "BMW club night\n", "MZx81Qa", "# coding: cp1252\n", "+/v8"])
def test_ascii_is_read_without_a_warning_whatever_it_starts_with(tmp_path, text):
    (tmp_path / "file").write_text(text)
    assert read_text(tmp_path / "file", "token file", 1000) == text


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
