"""A kernel that is driven as JupyterLab drives it, and an environment like Colab's."""

import json
import re
import sys
import sysconfig
import time
import venv
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec
from support import NOTEBOOK, cell, environment, save

_NOT_IN_COLAB = re.compile(
    r"grader|activation.kit|sympy|mpmath|landlock|seccomp|\.pth$", re.IGNORECASE
)


def bare_python(folder):
    """Links to our libraries, less the kit and what only the kit brings."""
    venv.create(folder, symlinks=True)
    theirs = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if not _NOT_IN_COLAB.search(entry.name):
            (theirs / entry.name).symlink_to(entry)
    return folder / "bin" / "python"


class Shown(NamedTuple):
    # With single spaces, and no colours.
    text: str
    stderr: str
    value: str | None
    error: str
    pictures: list[str]


def _plain(text):
    return " ".join(re.sub(r"\x1b\[[\d;]*m", "", text).split())


class Editor:
    """One open notebook."""

    def __init__(self, manager, data, path):
        self.manager, self.data, self.path = manager, data, path
        self.sends_ids, self._deleted = True, []
        self.client = manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(60)

    def save(self):
        save(self.path, self.data)

    def restart(self):
        self.manager.restart_kernel(now=True)
        self.client.wait_for_ready(60)

    def delete(self, name):
        self.data["cells"].remove(found := self._cell(name))
        self._deleted.append(found["id"])

    def _cell(self, name):
        """By id or grade id. A name that no cell has is a new cell's."""
        try:
            return cell(self.data, name)
        except StopIteration:
            if not (found := [each for each in self.data["cells"] if each.get("id") == name]):
                found = [{"id": name, "cell_type": "code", "metadata": {}}]
                self.data["cells"] += found
            return found[0]

    def call(self, source):
        return self.run("scratch", source)

    def run(self, name, source=None, interrupt_after=None):
        found = self._cell(name)
        found["source"] = source if source is not None else "".join(found["source"])
        content = {"code": found["source"], "silent": False, "stop_on_error": False}
        metadata = {"cellId": found["id"], "deletedCells": self._deleted} if self.sends_ids else {}
        request = self.client.session.msg("execute_request", content, metadata=metadata)
        self.client.shell_channel.send(request)
        self._deleted = []
        shown = self._shown(request["header"]["msg_id"], interrupt_after)
        assert not re.search(r"grader[/\\]\w+", shown.error), shown.error
        return shown

    def run_all(self, charts=False):
        code = [each for each in self.data["cells"] if each["cell_type"] == "code"]
        wanted = (c for c in code if charts or not "".join(c["source"]).startswith("chart("))
        return [self.run(each["id"]) for each in wanted]

    def _shown(self, request, interrupt_after):
        text, stderr, value, error, pictures = "", "", None, "", []
        while True:
            message = self.client.get_iopub_msg(timeout=90)
            kind, content = message["msg_type"], message["content"]
            if message["parent_header"].get("msg_id") != request:
                continue
            if kind == "execute_input" and interrupt_after is not None:
                time.sleep(interrupt_after)
                self.manager.interrupt_kernel()
            elif kind == "stream":
                text += content["text"]
                stderr += content["text"] * (content["name"] == "stderr")
            elif kind == "execute_result":
                value = content["data"]["text/plain"]
            elif kind == "display_data":
                text += content["data"].get("text/html", "")
                pictures += [v for k, v in content["data"].items() if k.startswith("image/")]
            elif kind == "error":
                error = "\n".join(content["traceback"])
            elif content.get("execution_state") == "idle":
                return Shown(_plain(text), _plain(stderr), value, _plain(error), pictures)


@contextmanager
def opened(folder, data, python=sys.executable, **variables):
    work, home = folder / "work", folder / "home"
    work.mkdir(parents=True, exist_ok=True)
    home.mkdir(exist_ok=True)
    manager = KernelManager()
    argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    manager._kernel_spec = KernelSpec(argv=argv, language="python")
    own = {"IPYTHONDIR": str(home / "ipython"), "JPY_SESSION_NAME": str(work / NOTEBOOK)}
    manager.start_kernel(cwd=str(work), env=environment(**own | variables))
    editor = Editor(manager, json.loads(json.dumps(data)), work / NOTEBOOK)
    try:
        yield editor
    finally:
        editor.client.stop_channels()
        manager.shutdown_kernel()
