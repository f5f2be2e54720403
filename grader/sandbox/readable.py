"""What confined code may read: the Python installation and system libraries, less the kit."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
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
    return [
        entry
        for entry in filter(None, sys.path)
        if Path(entry).name in _SITE_FOLDERS
        or any(map(Path(entry).resolve().is_relative_to, installed))
    ]


def readable_paths() -> Iterator[tuple[str, bool]]:
    """Yield (path, whole). A folder that is not whole holds the kit, and may only be listed."""
    libraries = {Path(entry).resolve() for entry in library_folders()}
    shared = {Path(path).resolve() for path in (*_SYSTEM, f"{sys.base_prefix}/lib")}
    # Another environment under the same roots may hold its own copy of the kit.
    sites = {site for root in shared for site in root.glob("python*/*-packages")}
    hidden = {_PACKAGE, *(sites - libraries), *(site / _PACKAGE.name for site in libraries)}
    secrets = {str(path.resolve()) for path in hidden if path.exists()}
    holders = {str(parent) for secret in secrets for parent in Path(secret).parents}
    for root in libraries | shared:
        if root.exists():
            yield from _around(str(root), secrets, holders)


def _around(path: str, secrets: set[str], holders: set[str]) -> Iterator[tuple[str, bool]]:
    """Landlock can only allow, so a secret is left out by allowing everything beside it."""
    if path in secrets:
        return
    yield path, path not in holders
    if path in holders:
        with os.scandir(path) as entries:
            # A link needs no rule: what counts is whether its target has one.
            for entry in [entry for entry in entries if not entry.is_symlink()]:
                yield from _around(entry.path, secrets, holders)
