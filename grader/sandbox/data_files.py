"""In the child: putting the submission's data files where its code looks for them."""

import contextlib
import os
from pathlib import Path

from grader.sandbox.limits import SCRATCH_BYTES
from grader.sandbox.program import Program


def write_data(program: Program) -> None:
    """Lay the data files out as they were handed in, and work in the answers' folder."""
    if not (data := program.data):
        return
    root = Path.cwd()
    with_answers = (source for source in program.sources if source.kind != "helper")
    folders = list(dict.fromkeys(Path(source.path).parent for source in with_answers))
    copies = {root / name: content for name, content in data.items()}
    # The student may have started Python beside any of the files, or one folder up.
    for start in [*folders, *(folder.parent for folder in folders)]:
        for name, content in data.items():
            if Path(name).is_relative_to(start):
                copies.setdefault(root / folders[0] / Path(name).relative_to(start), content)
    room = SCRATCH_BYTES * 3 // 4
    for path, content in list(copies.items())[: 3 * len(data)]:
        if (room := room - len(content)) >= 0:
            with contextlib.suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
    with contextlib.suppress(OSError):
        (root / folders[0]).mkdir(parents=True, exist_ok=True)
        os.chdir(root / folders[0])
