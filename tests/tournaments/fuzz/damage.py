"""Seeded ways to damage bytes, text, JSON values and SQLite rows."""

import json
import re
import sqlite3
from contextlib import closing

NUMBERS = (0, -1, 1, 2, 9, 255, 2**16, 2**31, 2**40, 2**62, -(2**62), 0.5, 1e308)
VALUES = (
    *NUMBERS,
    10**400,
    float("nan"),
    None,
    True,
    "",
    "x",
    "\0\x1b",
    "\ud800",
    [],
    [[]],
    {},
    [1] * 999,
)
_REPEATED = ("[", "{a=", '{"a":', "a.", '"a".', '"', "\\", " ", ",", "9", "f", "*", "/", "\u0301\u0316")
_WORDS = ("0x" + "f" * 5000, "9" * 400, "1e999", "nan", "-1", "0", "1979-05-27", "[]", "{}", '""', "\\u0000")


def damaged_bytes(data, random):
    """Flips bits, overwrites a few bytes, drops or repeats a slice, or cuts the end off."""
    data, start = bytearray(data), random.randrange(len(data))
    match random.randrange(8):
        case 0:
            del data[start:]
        case 1:
            data[start : start + 20] *= random.choice((0, 2, 100))
        case 2:
            data[start : start + 4] = random.choice((b"\0", b"\xff")) * 4
        case _:
            for _ in range(random.choice((1, 1, 3))):
                data[random.randrange(len(data))] ^= 1 << random.randrange(8)
    return bytes(data)


def damaged_text(text, random):
    """Returns the bytes of the text with one word replaced, often by a long run of one thing."""
    if random.random() < 0.25:
        return damaged_bytes(text.encode(), random)
    word = random.choice(list(re.finditer(r'"[^"\n]*"|[\w.]+' if random.random() < 0.5 else r"\w+", text)))
    count = random.choice((3, 99, 350, 900, 10_000))
    nested = random.choice(("[" * count + "]" * count, "{a=" * count + "1" + "}" * count))
    new = random.choice((random.choice(_REPEATED) * count + word[0], nested, random.choice(_WORDS)))
    return (text[: word.start()] + new + text[word.end() :]).encode()


def damaged_json(text, random):
    """Returns the JSON with one value, at any depth, replaced by another or by a deeply nested list."""
    parent = top = [json.loads(text)]
    key = 0
    while parent[key] and isinstance(parent[key], dict | list) and random.random() < 0.9:
        parent = parent[key]
        key = random.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
    parent[key] = "NESTED" if random.random() < 0.2 else random.choice(VALUES)
    depth = random.choice((350, 900, 100_000))
    return json.dumps(top[0]).replace('"NESTED"', "[" * depth + "]" * depth)


def damage_a_cell(path, random):
    """Changes one value in one row of a database, as a flipped bit or an edit would."""
    with closing(sqlite3.connect(path)) as database, database:
        tables = database.execute("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY 1").fetchall()
        cells = []
        for (table,) in tables:
            rows = database.execute(f"SELECT * FROM {table}")
            columns = [column[0] for column in rows.description]
            for row in random.sample(found := rows.fetchall(), min(len(found), 1)):
                cells += [(table, dict(zip(columns, row, strict=True)), column) for column in columns]
        table, row, column = random.choice(cells)
        old, new = row[column], random.choice((*NUMBERS, None, "x", b"x"))
        if isinstance(old, str) and re.match(r'[{\[]["\d}\]]', old):
            new = damaged_json(old, random)
        elif isinstance(old, bytes) and old and random.random() < 0.8:
            new = damaged_bytes(old, random)
        this_row = " AND ".join(f"{name} IS ?" for name in row)
        try:
            database.execute(f"UPDATE {table} SET {column} = ? WHERE {this_row}", (new, *row.values()))
        except sqlite3.IntegrityError:
            return
        print(f"{table}.{column} = {new!r:.300}", flush=True)
