"""Laying the entries of a course over those of its base."""

from collections.abc import Iterator, Sequence
from typing import Any

from grader.course import settings
from grader.course.entry import Entry
from grader.course.folder import COURSE_FILE, Folder
from grader.text import printable, suggestion

_KINDS = ("sections", "formulas", "exercises", "questions", "practice", "vocabulary", "lookalikes")
_PLAIN_KEYS = ("base", "name", "opening", "include", "variant", "filler")
_ONLY_AT_THE_TOP = {*_PLAIN_KEYS, *settings.PLAIN_KEYS} - {"title", "written"}
# An entry with one of these stands for itself. Any other changes its base's, key by key.
_DEFINING = {"expression", "calls", "numbers", "statements", "choices"}
_LOOKALIKES = ("entrywise", "rows", "loss", "probability")

# By kind and name, each with the layer that defines it.
Entries = dict[str, dict[str, tuple[Entry, int]]]


def files_of(layers: Sequence[Folder], tops: Sequence[Entry]) -> Iterator[tuple[Entry, int]]:
    """Each layer's course file, from `tops`, and those that it includes; with its number."""
    for number, (layer, top) in enumerate(zip(layers, tops, strict=True)):
        top.allow(*_PLAIN_KEYS, *settings.KEYS, *_KINDS)
        yield top, number
        for name in top.texts("include"):
            if name not in layer.files or name == COURSE_FILE:
                complaint = f"names {printable(name)}, which is no TOML file beside it."
                raise top.error("include", complaint)
            included = layer.toml(name)
            included.allow("filler", *_KINDS)
            yield included, number


def merged(files: list[tuple[Entry, int]]) -> Entries:
    entries: Entries = {kind: {} for kind in _KINDS}
    seen: dict[tuple[str, str, int], Entry] = {}
    for file, layer in files:
        file.table("lookalikes").allow(*_LOOKALIKES)
        for kind in _KINDS:
            for name, entry in file.tables(kind):
                if (first := seen.setdefault((kind, name, layer), entry)) is not entry:
                    raise entry.error("", f"is in {first.file} too.")
                if kind not in ("vocabulary", "lookalikes"):
                    entry.refuse_misplaced(_ONLY_AT_THE_TOP)
                is_whole = kind != "formulas" or "expression" in entry.values
                if not is_whole and name not in entries[kind]:
                    misspelt = suggestion("expression", entry.values) and " Check its spelling."
                    hint = misspelt or suggestion(name, entries[kind])
                    raise entry.error("", f"has no 'expression', and is not in the base.{hint}")
                entries[kind][name] = entry, layer
                base = seen.get((kind, name, layer - 1))
                if base and _DEFINING.isdisjoint(entry.values):
                    changed = Entry(_overlaid(base.values, entry.values), entry.file, entry.key)
                    entries[kind][name] = changed, layer - 1
    return entries


def _overlaid(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    both = (key for key in changes if type(base.get(key)) is type(changes[key]) is dict)
    return base | changes | {key: _overlaid(base[key], changes[key]) for key in both}
