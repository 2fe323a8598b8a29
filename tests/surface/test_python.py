import ast
import dataclasses
import enum
import inspect
import re
import types
from importlib import import_module

import pytest

from doubloon_bots.skull.random_bot import RandomBot
from doubloon_rules import play_game
from tests.surface.pins import ROOT, hold, manual

PUBLIC = sorted(
    ".".join(file.relative_to(ROOT / folder).with_suffix("").parts).removesuffix(".__init__")
    for folder in ("sdk", "server", "sample_bots", "tournaments")
    for file in (ROOT / folder).rglob("*.py")
    if re.search(r"(?m)^__all__\b", file.read_text(encoding="utf-8"))
)


def signature(function):
    """Without the types, which each version of Python prints in its own way."""
    found = inspect.signature(function)
    bare = [one.replace(annotation=one.empty) for one in found.parameters.values() if one.name != "self"]
    return str(inspect.Signature(bare))


def members(kind):
    """What the package's own classes give it, without what comes from tuple or Exception."""
    own = [base for base in kind.__mro__ if base.__module__.startswith("doubloon")]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    return sorted(name for name in names if not name.startswith("_"))


def describe_class(name, kind):
    if issubclass(kind, enum.Enum):
        yield from (f"{name}.{member.name} = {member.value!r}" for member in kind)
        return
    bases = [
        base.__name__ for base in kind.__mro__[1:] if not re.match("Base|ABC|Generic|obj", base.__name__)
    ]
    takes = "" if issubclass(kind, Exception) else signature(kind)
    yield f"{name}{takes}" + "".join(f" is {base}" for base in bases)
    # A field shows in the signature above.
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    for member in members(kind):
        value = getattr(kind, member, None)
        if member not in (*fields, *getattr(kind, "_fields", ())):
            call = signature(value) if callable(value) else ""
            yield f"{name}.{member}{call}" + " abstract" * getattr(value, "__isabstractmethod__", False)


def describe(name, value):
    if isinstance(value, types.UnionType):
        yield from (f"{name} includes {kind.__name__}" for kind in value.__args__)
    elif name.startswith("doubloon_bots."):
        # A sample's own methods are its business.
        yield f"{name} is {value.__base__.__module__.rpartition('.')[0]}.{value.__base__.__name__}"
    elif isinstance(value, type):
        yield from describe_class(name, value)
    else:
        yield name + (signature(value) if callable(value) else "")


def exported():
    for module in map(import_module, PUBLIC):
        yield from ((module.__name__, name, getattr(module, name)) for name in module.__all__)


def offered():
    for module, name, value in exported():
        yield from describe(f"{module}.{name}", value)
    yield from (f"doubloon_rules.play_game(...).{name}" for name in members(type(play_game([RandomBot] * 2))))


def test_the_public_names_are_the_pinned_ones():
    hold("python.txt", offered())


def test_the_manual_names_every_public_name_and_member():
    """The SDK's page is held more closely, game by game, in tests/sdk."""
    prose = re.sub(r"(?s)```.*?```", "", "\n".join(manual().values()))
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`|(?m:^#.*)", prose))))
    public = {word for module in PUBLIC for word in module.split(".")}
    for module, name, value in exported():
        public.add(name)
        if isinstance(value, type) and not module.startswith("doubloon_bots."):
            public.update(members(value))
    assert public - named == set()


def examples():
    for page, text in manual().items():
        if page != "adding-a-game.md":
            yield page, text
    # A league stores a copy of a sample bot's file, which must still run on every later release.
    for pattern in "examples/**/*.py", "sample_bots/doubloon_bots/*/**/*.py":
        for file in sorted(ROOT.glob(pattern)):
            yield file.relative_to(ROOT).as_posix(), file.read_text(encoding="utf-8")


def test_what_users_copy_imports_only_public_names():
    public = {(module, name) for module, name, _ in exported()}
    taken = {
        (place, statement.module, alias.name)
        for place, text in examples()
        for line in re.findall(r"from doubloon[\w.]* import (?:\([^)]*\)|\w+(?:, \w+)*)", text)
        for statement in ast.parse(line).body
        for alias in statement.names
        if not statement.module.startswith("doubloon.v1")
    }
    assert taken
    assert {found for found in taken if found[1:] not in public} == set()


@pytest.mark.parametrize(
    "module", ["doubloon", "doubloon.skull", "doubloon.skull_king", "doubloon_tournaments"]
)
def test_a_lazy_module_shows_its_public_names_and_invents_no_others(module):
    loaded = import_module(module)
    assert dir(loaded) == sorted(loaded.__all__)
    assert not hasattr(loaded, "no_such_name")
