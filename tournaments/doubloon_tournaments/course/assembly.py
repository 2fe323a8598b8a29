"""Puts the files that one team uploaded together as one bot."""

from __future__ import annotations

import filecmp
import json
import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.course.roster import Person, words
from doubloon_tournaments.course.uploads import Upload
from doubloon_tournaments.launch import contents
from doubloon_tournaments.launch.archive import unpack
from doubloon_tournaments.launch.errors import BotRefused, quoted
from doubloon_tournaments.launch.manifest import MAIN_FILE, MANIFEST_FILE, python_command

_SIZE_LIMIT = Limits().size
_MAX_NESTED_ZIPS = 2
_MAX_ZIPS = 10
_DOCUMENTS = re.compile(
    r"\.(pdf|docx?|odt|rtf|pages|pptx?|odp|html?|md|tex|ipynb|png|jpe?g|heic|mp4|mov)$", re.IGNORECASE
)
# Canvas adds a number, and after seven of those a UUID, to a name that the student has used before.
_CANVAS_SUFFIX = re.compile(r"-(\d{1,2}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(\.\w+)*$)")
_STARTS_BOT = re.compile(rb"^[ \t]*(doubloon\.)?run\(", re.MULTILINE)


@dataclass
class Assembly:
    """A team's bot. It has no files if the team sent only documents."""

    files: dict[str, Path] = field(default_factory=dict)
    """The files, keyed by their paths in the bot, from the earliest upload to the latest."""
    late: bool = False
    order: int = 0
    """The `order` of the latest upload that has a part of the bot."""
    notes: list[str] = field(default_factory=list)
    """What the teacher should know about it."""


def assemble(uploads: Sequence[Upload], members: Sequence[Person], scratch: Path) -> Assembly:
    """Returns the bot that these uploads make, unpacking any zips under `scratch`.

    Raises BotRefused if an upload is unsafe or too large, or if two differ and neither is known to be later.
    """
    bot = Assembly()
    orders: dict[str, int] = {}
    for upload in sorted(uploads, key=lambda upload: upload.order):
        files, is_whole = _files_of(upload, uploads, scratch)
        files = {name: file for name, file in files.items() if not _DOCUMENTS.search(name)}
        if not files:
            continue
        if is_whole and upload.order > bot.order:
            # A later version replaces all earlier code. Data files that were uploaded separately stay.
            bot.files = {name: file for name, file in bot.files.items() if not _is_code(name, file, scratch)}
        for name, file in files.items():
            earlier = bot.files.pop(name, None)
            is_later = earlier is not None and 0 < orders[name] < upload.order
            if earlier and not is_later and not filecmp.cmp(earlier, file, shallow=False):
                raise BotRefused(
                    f"There are two versions of {quoted(name)}, and nothing says which is later. "
                    "Remove one from the download."
                )
            bot.files[name], orders[name] = file, upload.order
        bot.late, bot.order = bot.late or upload.late, upload.order
    if {str(folder) for name in bot.files for folder in Path(name).parents} & bot.files.keys():
        raise BotRefused("A file in one upload has the name of a folder in another. Remove one.")
    if sum(file.stat().st_size for file in bot.files.values()) > _SIZE_LIMIT:
        raise contents.too_large_error(_SIZE_LIMIT)
    _choose_main_file(bot, orders, members, scratch)
    if bot.files and not _has_bot(bot.files):
        latest = list(bot.files)[-1].partition("/")[0]
        bot.notes.append(
            f"It has no Python file or {MANIFEST_FILE} at its top, so it will not start. If the bot is in "
            f"{quoted(latest)}, put its files at the top of the team's folder."
        )
    if personal := [name for name in bot.files if _is_personal(name, members)]:
        bot.notes.append(f"The name of {quoted(personal[0])} is personal, and can show in a fault's message.")
    return bot


def _is_code(name: str, file: Path, scratch: Path) -> bool:
    """Returns whether a later zip of the whole bot replaces this file."""
    return name.lower().endswith(".py") or file.is_relative_to(scratch)


def _files_of(upload: Upload, uploads: Sequence[Upload], scratch: Path) -> tuple[dict[str, Path], bool]:
    """Returns the upload's files by their original names, and whether they are a folder or zip of a bot."""
    path = upload.path
    contents.check_link(path, path.parent, path.name)
    if _DOCUMENTS.search(upload.name):
        return {}, False
    if path.is_dir():
        files = contents.list_files(path, (), _SIZE_LIMIT)
    elif path.is_file():
        files = {_original_name(upload, uploads): path}
        contents.check_name(upload.name)
    else:
        raise BotRefused(f"{quoted(path.name)} is neither a file nor a folder. Remove it.")
    is_whole = path.is_dir()
    for _ in range(_MAX_NESTED_ZIPS):
        files = _without_wrapper({name: file for name, file in files.items() if not _DOCUMENTS.search(name)})
        zips = [name for name in files if name.lower().endswith(".zip") and "/" not in name]
        if len(zips) != 1 or _has_bot(files):
            break
        if len(list(scratch.iterdir())) >= _MAX_ZIPS:
            raise BotRefused(f"There are over {_MAX_ZIPS} zips. Remove the older ones from the download.")
        folder = Path(tempfile.mkdtemp(dir=scratch))
        unpack(files[zips[0]], folder, _SIZE_LIMIT)
        inside = contents.list_files(folder, (), _SIZE_LIMIT)
        if not any(_has_bot([Path(name).name]) or name.lower().endswith(".zip") for name in inside):
            # The zip is data, which the bot opens itself.
            break
        del files[zips[0]]
        kept = {name: file for name, file in inside.items() if not _DOCUMENTS.search(name)}
        files, is_whole = files | _without_wrapper(kept), True
    return files, is_whole and _has_bot(files)


def _has_bot(names: Iterable[str]) -> bool:
    return any(
        "/" not in name and (name.lower().endswith(".py") or name.lower() == MANIFEST_FILE) for name in names
    )


def _without_wrapper(files: dict[str, Path]) -> dict[str, Path]:
    """Removes the folders that hold all of the files, which are often named after the student."""
    while all("/" in name for name in files) and len({name.split("/")[0] for name in files}) == 1:
        files = {name.partition("/")[2]: file for name, file in files.items()}
    return files


def _original_name(upload: Upload, uploads: Sequence[Upload]) -> str:
    if upload.platform is None:
        # A file that came from no platform is named after the student, so it gets a neutral name.
        return MAIN_FILE if upload.path.suffix.lower() == ".py" else f"bot{upload.path.suffix}"
    if upload.platform != "canvas" or not _CANVAS_SUFFIX.search(upload.name):
        return upload.name
    # A name such as weights-1.npy may be the student's own. If so, the code mentions it.
    scripts = (other.path for other in uploads if other.name.endswith(".py") and other.path.is_file())
    if not upload.name.endswith(".py") and any(upload.name.encode() in _start_of(file) for file in scripts):
        return upload.name
    return _CANVAS_SUFFIX.sub("", upload.name)


def _start_of(script: Path) -> bytes:
    with script.open("rb") as file:
        return file.read(1024**2)


def _choose_main_file(
    bot: Assembly, orders: Mapping[str, int], members: Sequence[Person], scratch: Path
) -> None:
    """Makes it clear which Python file to run, if the student did not."""
    names = {name.lower() for name in bot.files}
    scripts = [name for name in bot.files if name.lower().endswith(".py") and "/" not in name]
    runnable = [name for name in scripts if _STARTS_BOT.search(_start_of(bot.files[name]))] or scripts
    if MANIFEST_FILE in names or not scripts:
        return
    main = runnable[-1]
    if MAIN_FILE in names:
        if main.lower() != MAIN_FILE and len(runnable) > 1:
            bot.notes.append(f"It runs {MAIN_FILE}, though {quoted(main)} could be a bot too.")
        return
    if len(runnable) > 1:
        if orders[runnable[-2]] == orders[main] or not _STARTS_BOT.search(_start_of(bot.files[main])):
            bot.notes.append(f"It has several Python files, and none is {MAIN_FILE}, so it will not start.")
            return
        bot.notes.append(f"It runs {quoted(main)}, the latest of several bots.")
    if _is_personal(main, members):
        bot.files[MAIN_FILE] = bot.files.pop(main)
    elif len(scripts) > 1:
        manifest = bot.files[MANIFEST_FILE] = Path(tempfile.mkdtemp(dir=scratch)) / MANIFEST_FILE
        manifest.write_text(
            f"run = {json.dumps(python_command(Path(main)), ensure_ascii=False)}\n", encoding="utf-8"
        )


def _is_personal(name: str, members: Sequence[Person]) -> bool:
    """Returns whether a file's name has a part of a member's name, or one of their numbers or logins."""
    parts = words(name)
    own = [word for person in members for word in (*words(person.name), *person.spellings)]
    own += ["".join(words(one.split("@")[0])) for person in members for one in person.ids]
    # A short word, such as "Bo" or "Per", is also a part of many names that are not personal.
    return any(word in ("".join(parts) if len(word) > 3 else parts) for word in own if len(word) > 1)
