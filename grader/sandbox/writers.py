"""Which of a document's statements may bind a name or alter its object."""

import builtins
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from grader.sandbox.alterations import Flow
from grader.sandbox.document import Document
from grader.sandbox.effects import Study, closure
from grader.sandbox.statements import POSITION, Statement

# The built-in names that a library's star import is known to replace.
SHADOWED = {"abs", "all", "any", "divmod", "max", "min", "pow", "round", "sum"}
_BUILTINS = vars(builtins).keys() - SHADOWED


@cache
def writers_of(document: Document, name: str) -> list[Statement]:
    """In order."""
    binders, alterers = document.binders.get(name, []), _alterers(document).get(name, {})
    if not (alterers or document.open_ended):
        return binders
    writers = []
    holds_data = is_module = False
    for each in sorted({*binders, *alterers, *document.open_ended}, key=POSITION):
        if name in each.binds:
            holds_data = _binds_data(document, each, name)
            is_module = each.is_import and not each.imports[0].attribute
        elif each.star and document.is_own(each.star):
            if name in _BUILTINS and not document.star_gives(each, name):
                continue
            holds_data |= _binds_data(document, each, name)
        elif each.star or each.binds_anything:
            if name in _BUILTINS or is_module or (each.star and name[0] in "_<"):
                continue
        elif not (alterers[each] or holds_data):
            continue
        else:
            holds_data |= not is_module and name not in document.exercises
        writers.append(each)
    return writers


def _binds_data(document: Document, statement: Statement, name: str) -> bool:
    """Also by an import from one of the student's files."""
    binders = [statement]
    if statement.is_import and (imported := statement.imports[0]).attribute:
        file = document.file_of(imported)
        wanted = name if statement.star else imported.attribute
        binders = file.binders.get(wanted, []) if file else []
    return name not in document.exercises and any(each.gives_data for each in binders)


@cache
def flow_of(document: Document) -> Flow:
    functions: dict[str, list[tuple[Statement, set[str]]]] = defaultdict(list)
    imports = _helper_imports(document)
    for each, file in imports.items():
        alias, _, _, attribute = each.imports[0]
        for name in file.binders if each.star or not attribute else [attribute]:
            functions[alias if name == attribute else name].extend(_results(file, name))
    return Flow(document.statements, document.binders, imports, functions)


@cache
def _alterers(document: Document) -> dict[str, dict[Statement, bool]]:
    """By name, the statements that may alter it, and whether they do whatever it holds."""
    found: dict[str, dict[Statement, bool]] = defaultdict(dict)
    if not (readers := [each for each in document.statements if each.reads]):
        return found
    for statement in readers:
        for name, is_sure in flow_of(document).altered_by(statement):
            found[name][statement] = is_sure
    imported: dict[Document, set[str]] = defaultdict(set)
    for each, file in _helper_imports(document).items():
        imported[file].update(_own_names(file) if each.star else each.binds)
    # `helper.set_up()`, or a change to its data, may change whatever is imported from a file.
    for file, names in imported.items():
        for statement in (each for each in readers if not each.is_definition):
            called = set(re.findall(r"(\w+)\(", statement.text)) - document.exercises.keys()
            if statement in found.get(_data_of(file), ()) or (
                names & statement.reads and any(_alters_globals(file, name) for name in called)
            ):
                for name in names - document.exercises.keys():
                    found[name][statement] = True
    return found


def _helper_imports(document: Document) -> dict[Statement, Document]:
    """The imports of anything but exercises from the student's files, each with its file."""
    return {
        each: file
        for each in document.statements
        if each.is_import
        and each.binds.isdisjoint(document.exercises)
        and (file := document.file_of(each.imports[0]))
    }


def _data_of(file: Document) -> str:
    """Stands for its global data in the analysis of other files, which have no name for that."""
    return f"<data of file {file.number}>"


def _own_names(file: Document) -> Iterator[str]:
    """Not the libraries that it imports, which a change to its state leaves as they are."""
    for name, binders in file.binders.items():
        if any(not each.is_import or file.is_own(each.imports[0]) for each in binders):
            yield name


def _functions(file: Document, name: str) -> list[Statement]:
    return [each for each in file.binders.get(name, ()) if each.is_definition]


@cache
def _study(file: Document) -> Study:
    return Study(file.binders, {})


def _results(file: Document, name: str) -> Iterator[tuple[Statement, set[str]]]:
    """Each function of that name, with the parameters and the data that it may hand back."""
    for function in _functions(file, name):
        returned = _study(file)(function).returned
        parameters = returned.intersection(function.parameters.split(","))
        binders = (each for n in returned - parameters for each in file.binders.get(n, ()))
        shares_data = any(each.gives_data for each in binders)
        yield function, parameters | {_data_of(file)} if shares_data else parameters


def _alters_globals(file: Document, function: str) -> bool:
    called = closure([function], lambda n: (m for f in _functions(file, n) for m in f.reads_later))
    effects = [_study(file)(each) for name in called for each in _functions(file, name)]
    possible = (name for each in effects for name in each.possible if not _functions(file, name))
    return any(each.sure for each in effects) or any(
        not binder.imports for name in possible for binder in file.binders.get(name, ())
    )
