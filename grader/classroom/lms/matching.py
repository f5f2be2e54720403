"""Finding the rows of a gradebook that are certainly a student's."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from grader.classroom.lms.file_names import is_same_name, squashed, words
from grader.classroom.lms.intake import Student
from grader.classroom.lms.table import Person, Table
from grader.text import listing, printable


class Match(NamedTuple):
    # Those whom the work may belong to.
    people: list[Person]
    # Why no mark may be written to their rows, as in "matches no row".
    doubt: str = ""
    is_group: bool = False


class Matcher:
    def __init__(self, table: Table) -> None:
        def index(keys: Callable[[Person], Iterable[str]]) -> dict[str, list[Person]]:
            found = defaultdict(list)
            for person in table.people:
                for key in set(keys(person)) - {""}:
                    found[key].append(person)
            return found

        self._lms = table.lms
        self._by_id = index(lambda person: [person.id])
        self._by_name = index(lambda person: map(_key, person.names))
        self._by_anything = index(lambda p: map(_key, [p.id, *p.names, *p.aliases]))
        self._by_word = index(lambda p: map(squashed, [*words(p.name), *p.names, *p.aliases]))
        self._by_group = index(lambda person: map(_as_folder, person.groups))

    def match(self, student: Student) -> Match:
        if not student.lms:
            return _one_of(self._by_anything.get(_key(student.id), []))
        if student.lms != self._lms:
            return _one_of(self._by_name.get(_key(student.name), []))
        if student.id.startswith("anon_"):
            return Match([], "is anonymous: download again once the grades are posted")
        numbered = _one_of(self._by_id.get(student.id, []))
        read = self._canvas if self._lms == "canvas" else self._moodle
        return read(student.name, numbered)

    def _canvas(self, name: str, numbered: Match) -> Match:
        """A file bears the name of the user with its id, or of that user's group."""
        if numbered.doubt or name == numbered.people[0].id:
            return numbered
        person = numbered.people[0]
        if is_same_name(name, person.name):
            return numbered
        # ann_12_3_hw.py only looks like Canvas, if Ann is in the class and is not user 12.
        named = self._by_word.get(squashed(name), [])
        if named and all(each is not person for each in named):
            return _other_name(person)
        return Match([person], is_group=not named)

    def _moodle(self, name: str, numbered: Match) -> Match:
        """A folder bears a group's name, or a participant's name and number.

        The number alone proves nothing: a group's may also be some participant's.
        """
        folder = _as_folder(name)
        own = [person for person in numbered.people if _is_named(person, name)]
        if members := self._by_group.get(folder):
            groups = {g for person in members for g in person.groups if _as_folder(g) == folder}
            if len(groups) > 1:
                names = listing(f"'{printable(group)}'" for group in sorted(groups))
                return Match(members, f"may be any of the groups {names}")
            strangers = [person for person in own if person not in members]
            return _one_of(strangers + members) if strangers else Match(members, is_group=True)
        return numbered if own or numbered.doubt else _other_name(numbered.people[0])


def _one_of(people: list[Person]) -> Match:
    if len(people) > 1:
        return Match(people, f"matches lines {listing(str(p.row.line) for p in people)}")
    return Match(people, "" if people else "matches no row")


def _other_name(person: Person) -> Match:
    return Match([], f"matches no row (line {person.row.line} has that number, but another name)")


def _is_named(person: Person, folder: str) -> bool:
    is_blind = words(folder) == words(person.names[-1].removesuffix(person.id))
    if is_blind or not person.name:
        return is_blind or not person.groups
    # Some sites put a login before the name, and older versions the group's name.
    own = set(words(_as_folder(person.name)))
    return is_same_name(folder, person.name) or set() < own <= set(words(folder))


def _key(label: str) -> str:
    """Letter case does not count, and a file name may have "_" for a space or a comma.

    It may also have lost an apostrophe, as Moodle's do.
    """
    plain = re.sub("['\u2019]", "", unicodedata.normalize("NFC", label).casefold())
    return re.sub(r"[\s_,]+", " ", plain).strip()


def _as_folder(name: str) -> str:
    """Less only what Moodle takes out of a name to make a folder's: 1.1 is not 11."""
    kept = re.sub(r"""&?(?:amp|lt|gt|quot);|[&<>"`|':\\/]""", "", name.replace("_", " "))
    return " ".join(unicodedata.normalize("NFC", kept).split())
