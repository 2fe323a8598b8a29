"""Reads a game's variants as people give them. Each rule has the type of its default."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import is_dataclass
from typing import TypeVar

from doubloon_common.errors import BadInput, unknown_choice

RulesT = TypeVar("RulesT")

_TRUTHS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


def as_mapping(rules: object) -> Mapping[str, object]:
    """From a dict, a game's `Rules`, or None for the base game."""
    if rules is None:
        return {}
    if isinstance(rules, Mapping):
        return rules
    if is_dataclass(rules) and not isinstance(rules, type):
        return vars(rules)
    raise BadInput(f"Give the rules as a dict of names and values, or as Rules(...), not {repr(rules)[:60]}.")


def read_rules(rules_type: type[RulesT], given: Mapping[str, object], words: Iterable[str] = ()) -> RulesT:
    """`words` read like `kraken=true` and `rounds=5,5,5`. They win over `given`, and the last word wins."""
    defaults = vars(rules_type())
    values: dict[str, object] = {}
    for spelt, value in given.items():
        key = _key(spelt, defaults)
        if key in values:
            raise BadInput(f"The rule {key} is given twice. Keep one.")
        values[key] = value
    values |= _from_words(words, defaults)
    return rules_type(**{key: _checked(key, value, defaults[key]) for key, value in values.items()})


def _from_words(words: Iterable[str], defaults: Mapping[str, object]) -> dict[str, object]:
    given: dict[str, object] = {}
    for word in words:
        spelt, equals, text = word.partition("=")
        key = _key(spelt, defaults)
        if not equals:
            raise BadInput(f"The rule {key} needs a value, as in {key}={_example(defaults[key], ',')}.")
        given[key] = _from_text(text.strip().strip("\"'"), defaults[key])
    return given


def _key(spelt: str, defaults: Mapping[str, object]) -> str:
    key = str(spelt).strip().lower().replace("-", "_")
    if key not in defaults:
        raise unknown_choice("rule", spelt, defaults)
    return key


def _from_text(text: str, default: object) -> object:
    try:
        if isinstance(default, bool):
            return _TRUTHS[text.lower()]
        if isinstance(default, tuple):
            return [int(part) for part in text.strip("[]").replace(",", " ").split()]
        return int(text) if isinstance(default, int) else text
    except (KeyError, ValueError):
        return text


def _checked(key: str, value: object, default: object) -> object:
    if isinstance(default, tuple):
        if isinstance(value, list | tuple) and all(type(item) is int for item in value):
            return tuple(value)
        wanted = f"a list of whole numbers, as in [{_example(default, ', ')}]"
    elif type(value) is type(default):
        return value.strip().lower() if isinstance(value, str) else value
    elif isinstance(default, bool):
        wanted = "true or false"
    else:
        wanted = f"{'a word' if isinstance(default, str) else 'a whole number'}, such as {default!r}"
    raise BadInput(f"The rule {key} must be {wanted}, not {repr(value)[:60]}.")


def _example(default: object, comma: str) -> str:
    if isinstance(default, tuple):
        return comma.join(map(str, default[:3]))
    return "true" if isinstance(default, bool) else str(default)
