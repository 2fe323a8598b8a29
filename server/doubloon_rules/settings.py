"""Reads a game's variants as people give them. Each rule has the type of its default."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from doubloon_rules.errors import BadInput, unknown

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


def read_rules(rules_type: type[RulesT], given: Mapping[str, object]) -> RulesT:
    defaults = vars(rules_type())
    values: dict[str, Any] = {}
    for spelt, value in given.items():
        key = _key(spelt, defaults)
        if key in values:
            raise BadInput(f"The rule {key} is given twice. Keep one.")
        values[key] = _checked(key, value, defaults[key])
    return rules_type(**values)


def rules_from_words(rules_type: type[Any], words: Iterable[str]) -> dict[str, object]:
    """Turns words like `kraken=true` and `rounds=5,5,5` into what `read_rules` takes. The last word wins."""
    defaults = vars(rules_type())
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
        raise unknown("rule", spelt, defaults)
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
