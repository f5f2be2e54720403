"""What confined code may read: the Python installation and system libraries, less the secrets."""

import contextlib
import importlib.util
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
_SITE_FOLDERS = ("site-packages", "dist-packages")
_SYSTEM = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/dev/urandom",
)


def library_folders() -> list[str]:
    """The import path without the working folder, a checkout or anything else of the user's."""
    # Resolved, since Homebrew names one installation by two paths.
    installed = [
        Path(prefix, folder).resolve()
        for prefix in {sys.prefix, sys.base_prefix}
        for folder in ("lib", "lib64", "Lib", "DLLs")
    ]
    folders = [
        entry
        for entry in filter(None, sys.path)
        if Path(entry).name in _SITE_FOLDERS
        or any(map(Path(entry).resolve().is_relative_to, installed))
    ]
    # Wherever NumPy was found, libraries are kept. It goes before any other copy.
    beside_numpy = str(numpy_file().parent.parent)
    return folders if beside_numpy in folders else [beside_numpy, *folders]


def numpy_file() -> Path:
    """Found without the time that importing it takes."""
    spec = importlib.util.find_spec("numpy")
    if not spec or not spec.origin:
        raise ModuleNotFoundError("No module named 'numpy'")
    return Path(spec.origin).absolute()


def is_any_exposed(paths: Iterable[Path]) -> bool:
    """Whether confined code could read one of these resolved paths, were it not named a secret."""
    # The kit is always hidden, as a whole.
    outside = [path for path in paths if not path.is_relative_to(PACKAGE)]
    roots = set.union(*_roots()) if outside else set()
    return any(not roots.isdisjoint([path, *path.parents]) for path in outside)


def readable_paths(secrets: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Yield (path, whole). A folder that is not whole holds a secret, and may only be listed."""
    libraries, shared = _roots()
    # Another environment under the same roots may hold its own copy of the kit.
    sites = {site for root in shared for site in root.glob("python*/*-packages")}
    kits = {PACKAGE, *(sites - libraries), *(site / PACKAGE.name for site in libraries)}
    hidden = {*secrets, *(str(path.resolve()) for path in kits if path.exists())}
    holders = {str(parent) for secret in hidden for parent in Path(secret).parents}
    for root in libraries | shared:
        if root.exists():
            yield from _around(str(root), hidden, holders)


def _roots() -> tuple[set[Path], set[Path]]:
    shared = (*_SYSTEM, f"{sys.base_prefix}/lib", numpy_file().parent)
    return {Path(p).resolve() for p in library_folders()}, {Path(p).resolve() for p in shared}


def _around(path: str, secrets: set[str], holders: set[str]) -> Iterator[tuple[str, bool]]:
    """Landlock can only allow, so a secret is left out by allowing everything beside it."""
    if path in secrets:
        return
    yield path, path not in holders
    if path in holders:
        with contextlib.suppress(PermissionError), os.scandir(path) as entries:
            # A link needs no rule: what counts is whether its target has one.
            for entry in [entry for entry in entries if not entry.is_symlink()]:
                yield from _around(entry.path, secrets, holders)
