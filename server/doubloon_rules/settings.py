"""Reads a game's variants from a dict or a command line. Each rule has the type of its default value."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import is_dataclass
from typing import TypeVar

from doubloon_common.errors import BadInput, unknown_choice

RulesT = TypeVar("RulesT")

_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True)
_BOOLEANS |= dict.fromkeys(("false", "no", "off", "0"), False)


class BadRule(BadInput):
    """A rule's name or value cannot be used. `rule` is its key, so a file's reader can give its line."""

    def __init__(self, message: str, rule: str = "") -> None:
        super().__init__(message)
        self.rule = rule


def as_mapping(rules: object) -> Mapping[str, object]:
    """Returns the rules as a mapping, given a dict, a game's `Rules`, or None for the base game."""
    if rules is None:
        return {}
    if isinstance(rules, Mapping):
        return rules
    if is_dataclass(rules) and not isinstance(rules, type):
        return vars(rules)
    raise BadInput(f"Give the rules as a dict of names and values, or as Rules(...), not {repr(rules)[:60]}.")


def read_rules(cls: type[RulesT], given: Mapping[str, object], overrides: Iterable[str] = ()) -> RulesT:
    """Returns a `cls` with the given values. Raises BadRule for an unknown rule or a wrong type.

    `overrides` are texts such as `kraken=true` and `rounds=5,5,5`. They take precedence over `given`, and a
    later one over an earlier one.
    """
    defaults = vars(cls())
    values: dict[str, object] = {}
    for spelling, value in given.items():
        key = _known_key(spelling, defaults)
        if key in values:
            raise BadRule(f"The rule {key} is given twice. Keep one.", key)
        values[key] = value
    values |= _parse_overrides(overrides, defaults)
    return cls(**{key: _checked(key, value, defaults[key]) for key, value in values.items()})


def _parse_overrides(overrides: Iterable[str], defaults: Mapping[str, object]) -> dict[str, object]:
    given: dict[str, object] = {}
    for override in overrides:
        spelling, equals, text = override.partition("=")
        key = _known_key(spelling, defaults)
        if not equals:
            raise BadRule(f"The rule {key} needs a value, as in {key}={_example(defaults[key], ',')}.", key)
        given[key] = _parse_value(text.strip().strip("\"'"), defaults[key])
    return given


def _known_key(spelling: str, defaults: Mapping[str, object]) -> str:
    key = str(spelling).strip().lower().replace("-", "_")
    if key not in defaults:
        raise BadRule(str(unknown_choice("rule", spelling, defaults)), key)
    return key


def _parse_value(text: str, default: object) -> object:
    """Converts text to the type of `default`. Text that does not convert is left for `_checked` to refuse."""
    if isinstance(default, bool):
        return _BOOLEANS.get(text.lower(), text)
    try:
        if isinstance(default, tuple):
            return [int(part) for part in text.strip("[]").replace(",", " ").split()]
        return int(text) if isinstance(default, int) else text
    except ValueError:
        return text


def _checked(key: str, value: object, default: object) -> object:
    if isinstance(default, tuple):
        if isinstance(value, list | tuple) and all(type(item) is int for item in value):
            return tuple(value)
        expected = f"a list of whole numbers, as in [{_example(default, ', ')}]"
    elif type(value) is type(default):
        return value.strip().lower() if isinstance(value, str) else value
    elif isinstance(default, bool):
        expected = "true or false"
    else:
        expected = f"{'a word' if isinstance(default, str) else 'a whole number'}, such as {default!r}"
    raise BadRule(f"The rule {key} must be {expected}, not {repr(value)[:60]}.", key)


def _example(default: object, separator: str) -> str:
    if isinstance(default, tuple):
        return separator.join(map(str, default[:3]))
    return "true" if isinstance(default, bool) else str(default)
