"""The code of a notebook's first cell. It is pasted there, so it can use nothing of the kit's."""


def _start_activation_kit(packed: str) -> str:
    import base64
    import hashlib
    import importlib.util
    import io
    import os
    import sys
    import tempfile
    import zipfile
    from pathlib import Path

    def private_folder(name: str) -> Path:
        """Code is run from it, so nobody else may be able to change it."""
        try:
            root = Path.home() / ".cache" / "activation-kit-notebooks"
            root.mkdir(0o700, parents=True, exist_ok=True)
            if os.name == "nt" or (
                root.stat().st_uid == root.parent.stat().st_uid == os.getuid()
                and not root.stat().st_mode & 0o077
                and not root.parent.stat().st_mode & 0o002
            ):
                return unpacked(root / name)
        except (OSError, RuntimeError):
            pass
        return unpacked(Path(tempfile.mkdtemp(prefix="activation-kit-notebook-")))

    def unpacked(folder: Path) -> Path:
        """Each file appears whole, so two kernels can do this at once. Damage is mended."""
        for name in archive.namelist():
            path, content = folder / name, archive.read(name)
            if not path.is_file() or path.read_bytes() != content:
                path.parent.mkdir(parents=True, exist_ok=True)
                with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                    file.write(content)
                try:
                    Path(file.name).replace(path)
                except PermissionError:  # On Windows, the other kernel has it open.
                    Path(file.name).unlink()
                    if path.read_bytes() != content:
                        raise
        return folder

    installed = importlib.util.find_spec("grader")
    is_whole_kit = installed and Path(installed.origin or "").with_name("compiler").is_dir()
    if is_whole_kit and os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return ""
    if sys.version_info[:2] < (3, 11):  # noqa: UP036 - it runs in any kernel
        return "The checks need Python 3.11 or later. Choose a newer kernel."
    needed = ("numpy", "pytest", "click")
    if missing := " ".join(name for name in needed if not importlib.util.find_spec(name)):
        return f"Run `%pip install {missing}` in a new cell, and then this cell again."
    try:
        import lzma
    except ImportError:
        return "This Python was built without lzma. Choose another kernel."
    try:
        archive = zipfile.ZipFile(io.BytesIO(lzma.decompress(base64.b64decode(packed))))
    except (ValueError, lzma.LZMAError):
        return "This cell has been changed. Copy it from a fresh copy of the notebook."
    digest = hashlib.sha256(packed.encode()).hexdigest()[:16]
    start = private_folder(digest) / "grader" / "__init__.py"
    # An installed grader may be another course's, and this one is the notebook's own.
    if getattr(sys.modules.get("grader"), "__file__", "") != str(start):
        for name in [name for name in sys.modules if name.partition(".")[0] == "grader"]:
            del sys.modules[name]
        spec = importlib.util.spec_from_file_location("grader", start)
        assert spec and spec.loader
        spec.loader.exec_module(package := importlib.util.module_from_spec(spec))
        sys.modules["grader"] = package
    return ""
