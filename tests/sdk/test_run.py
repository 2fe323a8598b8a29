import functools
import sys

import pytest

from doubloon import run, skull, skull_king
from doubloon.internal.client import _open_channel


class Sound(skull_king.Bot):
    def bid(self, view):
        return 0

    def play(self, view):
        return view.legal_cards[0]


class Misspelt(skull.Bot):
    def moev(self, view): ...


class Unfinished(skull_king.Bot):
    def bid(self, view): ...


class Blind(Sound):
    def bid(self): ...


class Deaf(Sound):
    def observe(self): ...


class Awaited(Sound):
    async def play(self, view): ...


class Demanding(Sound):
    def __init__(self, depth): ...


class Orphan:
    pass


@pytest.fixture(autouse=True)
def no_referee(monkeypatch):
    for name in "REFEREE", "TOKEN", "PARAMS":
        monkeypatch.delenv(f"DOUBLOON_{name}", raising=False)


def last_words(*classes, **options):
    with pytest.raises(SystemExit) as leaving:
        run(*classes, **options)
    return leaving.value.code


@pytest.mark.parametrize(
    ("classes", "cure"),
    [
        ((), "run(MyBot)"),
        ((Sound(),), "write Sound without the brackets"),
        ((Orphan,), "class Orphan(skull_king.Bot)"),
        ((Misspelt,), "Rename moev() to move()"),
        ((Unfinished,), "Add: def play(self, view)"),
        ((Blind,), "def bid(self, view):"),
        ((Deaf,), "def observe(self, event):"),
        ((Awaited,), "must begin: def play(self, view):"),
        ((Demanding,), "def __init__(self), and use self.params"),
        ((Sound, Sound), "one for each game"),
    ],
)
def test_a_slip_in_the_class_is_told_what_to_type(classes, cure):
    assert cure in last_words(*classes)


def test_any_method_that_can_be_called_is_accepted():
    def with_depth(method):
        @functools.wraps(method)
        def wrapper(self, view):
            return method(self, view, 3)

        return wrapper

    class Unusual(skull_king.Bot):
        def __init__(self, depth=2): ...

        @staticmethod
        def bid(view): ...

        @with_depth
        def play(self, view, depth): ...

        def wager(self, *anything): ...

    assert "needs a referee" in last_words(Unusual)


def test_a_misspelt_optional_method_is_only_a_warning(capsys):
    class Hopeful(Sound):
        def gameover(self, result): ...

    assert "needs a referee" in last_words(Hopeful)
    assert "never calls gameover(). Did you mean game_over()?" in capsys.readouterr().err


def test_a_bot_with_no_referee_gives_a_command_that_can_be_pasted(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["my bots/bot.py"])
    assert "  doubloon match skull-king 'my bots/bot.py' heuristic\n" in last_words(Sound)


@pytest.mark.parametrize("count", [0, 1.5, "2"])
def test_games_at_once_is_a_count(count):
    assert "games_at_once must be a whole number" in last_words(Sound, games_at_once=count)


@pytest.mark.parametrize("text", ["depth=3", "[3]"])
def test_parameters_are_a_json_object(monkeypatch, text):
    monkeypatch.setenv("DOUBLOON_PARAMS", text)
    assert "DOUBLOON_PARAMS must be a JSON object" in last_words(Sound)


def test_blanks_round_the_address_and_the_token_are_ignored(monkeypatch):
    given = []
    monkeypatch.setattr(
        "doubloon.internal.client.play", lambda _, address, token, *rest: given.extend([address, token])
    )
    monkeypatch.setenv("DOUBLOON_REFEREE", "127.0.0.1:7700 ")
    monkeypatch.setenv("DOUBLOON_TOKEN", "0123abcd\r")
    run(Sound)
    assert given == ["127.0.0.1:7700", "0123abcd"]


@pytest.mark.parametrize("token", ["…", "“0123abcd”", "0123\nabcd"])
def test_a_mangled_token_is_named_and_not_shown(monkeypatch, tmp_path, token):
    monkeypatch.setenv("DOUBLOON_REFEREE", f"unix:{tmp_path}/referee")
    monkeypatch.setenv("DOUBLOON_TOKEN", token)
    said = last_words(Sound)
    assert "DOUBLOON_TOKEN has a character" in said and token not in said


def test_a_trusted_file_must_hold_a_certificate(monkeypatch, tmp_path):
    (tmp_path / "key.pem").write_text("-----BEGIN PRIVATE KEY-----")
    monkeypatch.setenv("DOUBLOON_TLS", str(tmp_path / "key.pem"))
    with pytest.raises(SystemExit, match="holds no PEM certificate"):
        _open_channel(f"unix:{tmp_path}/referee")


def test_an_observer_finds_its_games_events_wherever_the_game_keeps_them(monkeypatch, tmp_path):
    class Observer(Sound):
        def observe(self, event): ...

    for name in skull_king.__all__:
        getattr(skull_king, name)
    monkeypatch.setitem(sys.modules, "doubloon.skull_king._events", None)
    monkeypatch.setattr("gc.freeze", lambda: None)
    monkeypatch.setenv("DOUBLOON_REFEREE", f"unix:{tmp_path / 'none'}")
    monkeypatch.setenv("DOUBLOON_TOKEN", "token")
    with pytest.raises(SystemExit, match="referee"):
        run(Observer)
