import functools
import sys

import pytest

from doubloon import run, skull, skull_king
from doubloon.internal.client import _open_channel


class ValidBot(skull_king.Bot):
    def bid(self, view):
        return 0

    def play(self, view):
        return view.legal_cards[0]


class MisspeltMove(skull.Bot):
    def moev(self, view): ...


class MissingPlay(skull_king.Bot):
    def bid(self, view): ...


class BidWithoutView(ValidBot):
    def bid(self): ...


class ObserveWithoutEvent(ValidBot):
    def observe(self): ...


class AsyncPlay(ValidBot):
    async def play(self, view): ...


class InitWithArgument(ValidBot):
    def __init__(self, depth): ...


class NotABot:
    pass


@pytest.fixture(autouse=True)
def no_referee(monkeypatch):
    for name in "REFEREE", "TOKEN", "PARAMS":
        monkeypatch.delenv(f"DOUBLOON_{name}", raising=False)


def exit_message(*classes, **options):
    with pytest.raises(SystemExit) as raised:
        run(*classes, **options)
    return raised.value.code


@pytest.mark.parametrize(
    ("classes", "advice"),
    [
        ((), "run(MyBot)"),
        ((ValidBot(),), "write ValidBot without the brackets"),
        ((NotABot,), "class NotABot(skull_king.Bot)"),
        ((MisspeltMove,), "Rename moev() to move()"),
        ((MissingPlay,), "Add: def play(self, view)"),
        ((BidWithoutView,), "def bid(self, view):"),
        ((ObserveWithoutEvent,), "def observe(self, event):"),
        ((AsyncPlay,), "must begin: def play(self, view):"),
        ((InitWithArgument,), "def __init__(self) and use self.params"),
        ((ValidBot, ValidBot), "one for each game"),
    ],
)
def test_a_mistake_in_the_class_is_reported_with_its_fix(classes, advice):
    assert advice in exit_message(*classes)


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

    assert "needs a referee" in exit_message(Unusual)


def test_a_misspelt_optional_method_is_only_a_warning(capsys):
    class MisspeltGameOver(ValidBot):
        def gameover(self, result): ...

    assert "needs a referee" in exit_message(MisspeltGameOver)
    assert "never calls gameover(). Did you mean game_over()?" in capsys.readouterr().err


def test_a_bot_with_no_referee_gives_a_command_that_can_be_pasted(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["my bots/bot.py"])
    assert "  doubloon match skull-king 'my bots/bot.py' heuristic\n" in exit_message(ValidBot)


@pytest.mark.parametrize("count", [0, 1.5, "2"])
def test_games_at_once_must_be_a_positive_integer(count):
    assert "games_at_once must be a whole number" in exit_message(ValidBot, games_at_once=count)


@pytest.mark.parametrize("text", ["depth=3", "[3]"])
def test_parameters_are_a_json_object(monkeypatch, text):
    monkeypatch.setenv("DOUBLOON_PARAMS", text)
    assert "DOUBLOON_PARAMS must be a JSON object" in exit_message(ValidBot)


def test_whitespace_around_the_address_and_the_token_is_ignored(monkeypatch):
    given = []
    monkeypatch.setattr(
        "doubloon.internal.client.play", lambda _, address, token, *rest: given.extend([address, token])
    )
    monkeypatch.setenv("DOUBLOON_REFEREE", "127.0.0.1:7700 ")
    monkeypatch.setenv("DOUBLOON_TOKEN", "0123abcd\r")
    run(ValidBot)
    assert given == ["127.0.0.1:7700", "0123abcd"]


@pytest.mark.parametrize("token", ["…", "“0123abcd”", "0123\nabcd"])
def test_a_corrupt_token_is_reported_without_printing_it(monkeypatch, tmp_path, token):
    monkeypatch.setenv("DOUBLOON_REFEREE", f"unix:{tmp_path}/referee")
    monkeypatch.setenv("DOUBLOON_TOKEN", token)
    message = exit_message(ValidBot)
    assert "DOUBLOON_TOKEN has a character" in message and token not in message


def test_the_tls_file_must_contain_a_certificate(monkeypatch, tmp_path):
    (tmp_path / "key.pem").write_text("-----BEGIN PRIVATE KEY-----")
    monkeypatch.setenv("DOUBLOON_TLS", str(tmp_path / "key.pem"))
    with pytest.raises(SystemExit, match="holds no PEM certificate"):
        _open_channel(f"unix:{tmp_path}/referee")


def test_an_observer_finds_its_games_events_wherever_the_game_keeps_them(monkeypatch, tmp_path):
    class Observer(ValidBot):
        def observe(self, event): ...

    for name in skull_king.__all__:
        getattr(skull_king, name)
    monkeypatch.setitem(sys.modules, "doubloon.skull_king._events", None)
    monkeypatch.setattr("gc.freeze", lambda: None)
    monkeypatch.setenv("DOUBLOON_REFEREE", f"unix:{tmp_path / 'none'}")
    monkeypatch.setenv("DOUBLOON_TOKEN", "token")
    with pytest.raises(SystemExit, match="referee"):
        run(Observer)
