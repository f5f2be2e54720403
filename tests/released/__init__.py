import shutil
import tarfile
from pathlib import Path


def unpack(folder, version="0.1.0"):
    """What a release stored, as README.md lists it."""
    here = Path(__file__).parent
    with tarfile.open(here / f"{version}.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    if (course := here / f"{version}.toml").exists():
        shutil.copy(course, folder / "course.toml")
    return folder
