import shutil
import tarfile
from pathlib import Path


def unpack(folder):
    """What the first release stored, as README.md lists it."""
    here = Path(__file__).parent
    with tarfile.open(here / "stored.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    shutil.copy(here / "course.toml", folder)
    return folder
