"""In the child: a submission's modules, imported from memory."""

import builtins
import contextlib
import errno
import importlib.machinery
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.sandbox.blocks import Block
from grader.sandbox.limits import EXHAUSTED
from grader.sandbox.program import PACKAGE, Program, place
from grader.sandbox.statements import ModuleRun

_MAX_SKIPPED = 200


class MissingFunction(Exception):
    pass


class Missing:
    """Holds the place of a function that is not there, so that importing it fails no other."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        raise MissingFunction(self.name)


class Loader:
    """Also the import system's finder and loader for the submission's own modules."""

    def __init__(self, program: Program, avoid: set[str], tell: Callable[..., None]) -> None:
        self.modules: dict[str, ModuleType] = {}
        self.defined_at: dict[str, str] = {}
        self.skipped: list[list[str]] = []
        self._program, self._avoid, self._tell = program, avoid, tell
        self._labels = {chunk.label for chunks in program.modules.values() for chunk in chunks}
        self._packages = {""} | {
            name[: dot.start()] for name in program.modules for dot in re.finditer(r"\.", name)
        }
        self._imported: set[tuple[str, tuple[str, ...]]] = set()
        self._running: list[str] = []
        self._builtins = vars(builtins) | {"__import__": self._import}

    def load(self) -> None:
        sys.meta_path.insert(0, self)
        for name in dict.fromkeys(self._program.homes.values()):
            self._module(name, name)

    def function(self, name: str) -> Any:
        """From its own module or, failing that, from another that it has been moved to."""
        own = vars(self.modules[self._program.homes[name]]).get(name, Missing(name))
        if not isinstance(own, Missing):
            return own
        others = (vars(self.modules[home]).get(name) for home in self._program.homes.values())
        return next((f for f in others if callable(f) and not isinstance(f, Missing)), own)

    def other_functions(self) -> list[str]:
        """Names that may be an exercise's, misspelled."""
        return [
            name[:100]
            for module in self.modules.values()
            for name, value in vars(module).items()
            if callable(value) and name not in self._program.homes
        ][:500]

    def describe(self, error: BaseException) -> list[str]:
        """An error's kind and text, and the innermost place and function of the student's."""
        where, function, frames = "", "", error.__traceback__
        while frames:
            code = frames.tb_frame.f_code
            if code.co_filename in self._labels:
                where, function = place(code.co_filename, frames.tb_lineno), code.co_name
            frames = frames.tb_next
        try:
            text = str(error)[:500]
        except Exception:
            text = ""
        kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
        return [kind[:100], text, where, function[:100]]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        own = self._own_name(name)
        return None if own is None else importlib.machinery.ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> None:
        return None

    def exec_module(self, blank: ModuleType) -> None:
        self._module(self._own_name(blank.__name__) or "", blank.__name__)

    def _own_name(self, name: str) -> str | None:
        top, _, rest = name.partition(".")
        if top in sys.stdlib_module_names or top == "numpy":
            return None
        own = rest if top == PACKAGE else name
        own = self._program.aliases.get(own, own)
        return own if own in self._program.modules or own in self._packages else None

    def _module(self, name: str, imported_as: str) -> None:
        is_new = name not in self.modules
        module = self.modules.setdefault(name, ModuleType(f"{PACKAGE}.{name}".rstrip(".")))
        sys.modules[imported_as] = module
        if not is_new:
            return
        sys.modules[module.__name__] = module
        module.__package__ = module.__name__.rpartition(".")[0]
        if name in self._packages:
            module.__path__, module.__package__ = [], module.__name__
        module.__file__ = str(Path.cwd() / f"{name}.py")
        vars(module)["__builtins__"] = self._builtins
        exercises = {function for function, home in self._program.homes.items() if home == name}
        run = ModuleRun(vars(module), exercises, self._avoid, self._announce)
        for label, block, error in run.run(self._program.modules.get(name, ()))[:_MAX_SKIPPED]:
            self._note_skipped(label, block, error)
        self.defined_at |= run.defined_at
        for function in exercises:
            vars(module).setdefault(function, Missing(function))

    def _note_skipped(self, label: str, block: Block, error: BaseException) -> None:
        (kind, text, _, _), line = self.describe(error), block.line
        if error is block.code:
            line, text = error.lineno or line, error.msg[:500]
        self.skipped.append([place(label, line), kind, text, block.defines[:100]])

    @contextlib.contextmanager
    def _announce(self, where: str) -> Iterator[None]:
        """Tell the grader what is running, so that it knows what to leave out if this hangs."""
        self._running.append(where)
        self._tell(running=where)
        try:
            yield
        except (MemoryError, OSError) as error:
            if isinstance(error, MemoryError) or error.errno == errno.EMFILE:
                os._exit(EXHAUSTED)  # The next child leaves this statement out.
            raise
        finally:
            self._running.pop()
            if self._running:
                self._tell(running=self._running[-1])

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        """Stop the clock during a library's first import, which can be slow on a cold disk."""
        wanted = (name, tuple(fromlist or ()))
        is_loaded = wanted in self._imported or (name in sys.modules and not fromlist)
        if is_loaded or level or self._own_name(name) is not None:
            return __import__(name, globals, locals, fromlist, level)
        self._imported.add(wanted)
        self._tell(importing=True)
        try:
            return __import__(name, globals, locals, fromlist, level)
        finally:
            self._tell(importing=False)
