"""The limit on how deeply the lists and tables in users' input may be nested."""

MAX_NESTING = 100
"""Python copies, prints and pickles a nested value by recursion, which fails at a few hundred levels."""


def is_too_deep(value: object) -> bool:
    """Returns whether a parsed JSON or TOML value has more than MAX_NESTING levels of lists and tables."""
    level = [value]
    for _ in range(MAX_NESTING):
        containers = (each for each in level if isinstance(each, dict | list))
        level = [item for each in containers for item in (each.values() if isinstance(each, dict) else each)]
    return any(isinstance(each, dict | list) for each in level)
