"""Whose a file is, from the names that Canvas and Moodle give to what they hand over."""

import re
import statistics
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from grader.classroom.lms.entries import Entry
from grader.classroom.lms.lateness import HandIn

Lms = Literal["", "canvas", "moodle"]

_MOODLE = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z]+)(?P<end>_?)(?P<file>.*)"
)
_CANVAS_FILE = r"_(?:(?P<attachment>[1-9]\d{0,19})_|(?=(?:text|link)\.html$))(?P<file>.+)"
_CANVAS_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+){_CANVAS_FILE}")
# It only looks ahead, so as to find every place at which the name may end.
_CANVAS_AFTER_NAME = re.compile(
    rf"(?<!_LATE)(?<!_late)(?=_(?P<late>LATE_|late_)?(?P<id>\d{{1,20}}){_CANVAS_FILE})"
)
# Below this, a number is likelier to count groups or files than to be one of Canvas's ids.
_SMALL_NUMBER = 100


class Part(NamedTuple):
    """A file or folder of the download, and whose it is."""

    id: str
    name: str
    entry: Entry
    # What the student called it. Empty for a folder that is the whole submission.
    file: str = ""
    lms: Lms = ""
    hand_in: HandIn = HandIn()
    attachment: int = 0
    # The name under which the LMS takes feedback on it back, if it does.
    feedback_name: str = ""
    may_hold_code: bool = True
    problem: str = ""


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).casefold())


def squashed(text: str) -> str:
    return "".join(words(text))


def is_same_name(one: str, other: str) -> bool:
    """Whatever the order of its words, and whether accents were kept, taken off or garbled."""
    first, second = squashed(one), squashed(other)

    def plain(text: str, form: Literal["NFC", "NFKD"]) -> list[int]:
        return sorted(unicodedata.normalize(form, text).encode("ascii", "ignore"))

    return bool(first) and (
        sorted(first) == sorted(second)
        or plain(first, "NFC") == plain(second, "NFC") != []
        or plain(first, "NFKD") == plain(second, "NFKD") != []
    )


def moodle_part(entry: Entry) -> Part | None:
    if not (match := _MOODLE.fullmatch(entry.name)):
        return None
    name, id, plugin, end, file = match.groups()
    has_files = plugin == "file"
    # Moodle looks for the id after the first "_". Versions that write the last "_" need it back.
    label = name.replace("_", " ").lstrip(".~")
    back = f"{label}_{id}_assignsubmission_file{end}/report.html" if id else ""
    file = file or ("" if has_files else plugin)
    return Part(
        id or name, name, entry, file, "moodle", feedback_name=back, may_hold_code=has_files
    )


def canvas_parts(entries: list[Entry], names: Mapping[str, str]) -> list[Part | None]:
    """`names` are the gradebook's by user id, if there is one.

    A group's name may end in a number and a file's may start with one, so team_12_345_9001_a.py
    has two readings. The first stands unless something speaks against it, or else a student could
    pass a file off as another's.
    """
    readings = [list(_canvas_readings(entry)) for entry in entries]
    certain = [found[0].attachment for found in readings if len(found) == 1]
    # Canvas numbers uploads as they come, so those of one assignment are close together.
    usual = statistics.median(list(filter(None, certain)) or [0])

    def doubts(part: Part) -> tuple[bool, ...]:
        if is_same_name(part.name, names.get(part.id, "")):
            return ()
        return (
            part.id not in names,
            str(part.attachment) in names,
            bool(part.attachment) and not usual / 2 <= part.attachment <= usual * 2,
            int(part.id) < _SMALL_NUMBER or 0 < part.attachment < _SMALL_NUMBER,
        )

    return [min(found, key=doubts) if found[1:] else next(iter(found), None) for found in readings]


def _canvas_readings(entry: Entry) -> Iterator[Part]:
    anonymous = _CANVAS_ANONYMOUS.fullmatch(entry.name)
    for match in [anonymous] if anonymous else _CANVAS_AFTER_NAME.finditer(entry.name):
        late, id, attachment, file = match.groups()
        name, rest = entry.name[: match.start()], entry.name[match.start() :]
        # Canvas takes the first two numbers for the ids.
        label = re.sub(r"(?:^|_)(\d+)(?=_|$)", r"-\1", name)
        back = ("group" if label.startswith("-") else "") + label + rest
        back = back if attachment and entry.kind == "file" else ""
        hand_in = HandIn(late=bool(late))
        yield Part(id, name or id, entry, file, "canvas", hand_in, int(attachment or 0), back)
