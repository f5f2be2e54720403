"""In the child: what an import in the student's code gives."""

import contextlib
import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from grader.sandbox.document import Document
from grader.sandbox.plan import Plan
from grader.sandbox.usage import Import

# The global by which a namespace knows the file that it is of.
DOCUMENT = "__document__"
_import_library = importlib.import_module


class _OwnModule(ModuleType):
    def __setattr__(self, name: str, value: Any) -> None:
        vars(self)["__assign__"](name, value)
        vars(self)[name] = value


class Importer:
    """The student's modules are never run whole: each attribute is worked out when asked for."""

    def __init__(
        self,
        plan: Plan,
        tell: Callable[..., None],
        export: Callable[[Document | None, str], Any],
        assign: Callable[[Document, str, Any], None],
    ) -> None:
        self._modules, self._homes = plan.modules, plan.program.homes
        self._tell, self._export, self._assign = tell, export, assign
        # The libraries that have been imported or drawn on since this was last emptied.
        self.libraries: set[str] = set()
        self._imported: set[tuple[str, tuple[str, ...]]] = set()
        importlib.import_module = self._import_module

    def own_module(self, importer: Document, name: str, level: int) -> ModuleType:
        def attribute(wanted: str) -> Any:
            modules, inner = self._modules, f"{name}.{wanted}".strip(".")
            holder = None if wanted[:2] == "__" else modules.holder(importer, name, level, wanted)
            if not (holder and holder.provides(wanted)):
                if modules.find(importer, inner, level) is not None:
                    return self.own_module(importer, inner, level)
                # An answer that is missing or does not compile must not fail the import.
                files = modules.find(importer, name, level) or ()
                is_begun = any(wanted in file.definitions for file in files)
                if is_begun or self._homes.get(wanted) == name.rpartition(".")[2]:
                    return self._export(None, wanted)
            if holder is None:
                raise AttributeError(f"module {name!r} has no attribute {wanted!r}")
            return self._export(holder, wanted)

        def assign(wanted: str, value: Any) -> None:
            for document in (self._modules.find(importer, name, level) or [])[:1]:
                self._assign(document, wanted, value)

        module = _OwnModule(name)
        vars(module).update(__getattr__=attribute, __assign__=assign)
        return module

    def __call__(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        """Takes the place of `__import__`."""
        importer = (globals or sys._getframe(1).f_globals).get(DOCUMENT)
        if importer and self._modules.find(importer, name, level) is not None:
            return self.own_module(importer, name if fromlist else name.partition(".")[0], level)
        if level:
            raise ImportError(f"No file called {name}.py was handed in")
        # NumPy's own C code imports through the builtins of whoever calls it.
        self.libraries.update({name.partition(".")[0]} - {"numpy"})
        wanted = (name, tuple(fromlist or ()))
        if wanted in self._imported or (name in sys.modules and not fromlist):
            return __import__(name, None, None, fromlist)
        # The clock stops during a library's first import, which can be slow on a cold disk.
        self._imported.add(wanted)
        self._tell(importing=True)
        try:
            return __import__(name, None, None, fromlist)
        finally:
            self._tell(importing=False)

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        caller = sys._getframe(1).f_globals
        if DOCUMENT not in caller:
            return _import_library(name, package)
        return self(name.lstrip("."), caller, None, ["__name__"], int(name.startswith(".")))

    def import_star(self, values: dict[str, Any], star: Import, wanted: dict[str, bool]) -> None:
        """Only the names that are needed. The library counts as used if it has any of them."""
        names = [each for each, replaces in wanted.items() if replaces or each not in values]
        if not names:
            return
        before, is_own = set(self.libraries), values[DOCUMENT].is_own(star)
        module = self(star.module, values, None, ["*"], star.level)
        public = names if is_own else getattr(module, "__all__", vars(module))
        if not is_own and not any(name in public for name in names):
            self.libraries = before
        for name in names:
            with contextlib.suppress(AttributeError):
                if name in public:
                    values[name] = getattr(module, name)
