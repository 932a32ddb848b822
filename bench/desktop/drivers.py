"""The drivers that are compared. Each is a process that stays up, and has a command line for a single snapshot."""

import importlib.util
import json
import os
import re
import select
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from apps import HERE, SYSTEM_PYTHON
from desk import running

BINARY = os.environ["JEV_PILOT_BINARY"]
CUA = Path(importlib.util.find_spec("cua_driver").origin).parent / "bin/cua-driver"
PATIENCE = 60


class Failed(Exception):
    pass


def run(*command, stdin=None, status=0, **environment):
    environment = os.environ | environment
    done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, text=True, env=environment, timeout=PATIENCE * 5)
    if done.returncode != status:
        raise Failed(f"{' '.join(map(str, command))} ended with {done.returncode}: {(done.stdout + done.stderr)[-600:]}")
    return done.stdout


class Process(ExitStack):
    def __init__(self, command, **environment):
        super().__init__()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = self.enter_context(running(command, env=os.environ | environment, **pipes))

    def tell(self, message):
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, message):
        self.tell(message)
        if not select.select([self.process.stdout], [], [], PATIENCE)[0] or not (line := self.process.stdout.readline()):
            raise Failed(f"{type(self).__name__} did not answer {message}")
        return json.loads(line)


class Mcp(Process):
    def __init__(self, command, **environment):
        super().__init__(command, **environment)
        self.calls = 0
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "bench", "version": "1"})
        self.tell({"jsonrpc": "2.0", "method": "notifications/initialized"})

    def request(self, method, **params):
        self.calls += 1
        return self.ask({"jsonrpc": "2.0", "id": self.calls, "method": method, "params": params})["result"]


class JevPilot(Mcp):
    def __init__(self, window):
        super().__init__([BINARY, "mcp"])
        self.pid = window.pid

    def tool(self, name, status="done", **arguments):
        reply = json.loads(self.request("tools/call", name=name, arguments={"pid": self.pid} | arguments)["content"][0]["text"])
        if reply["status"] != status:
            raise Failed(f"{name} {arguments}: {reply}")
        return reply

    def snapshot(self):
        return self.tool("snapshot", budget=0)["text"]

    def aim(self, label):
        """An id if it is showing. An item of a closed menu goes by its label."""
        lines = (line.split(maxsplit=2) for line in self.snapshot().splitlines() if f' "{label}"' in line)
        return next((id for id, role, rest in lines if role != "text" and "disabled" not in rest), label)

    def click(self, target):
        self.tool("input", command="click", target=target)

    def once(self):
        return run(BINARY, "snapshot", "--pid", self.pid, "--budget", 0)


class Cua(Mcp):
    """Tuned: no cursor animation, no watch for new windows after an action, no screenshot."""

    def __init__(self, window):
        super().__init__([CUA, "mcp", "--direct", "--no-overlay"], CUA_DRIVER_WINDOW_CHANGE_TIMEOUT_MS="0")
        self.where = {"pid": window.pid, "window_id": window.id, "include_screenshot": False}
        self.socket = Path(os.environ["XDG_RUNTIME_DIR"]) / f"cua-{window.pid}.sock"
        self.enter_context(running([CUA, "serve", "--no-overlay", "--socket", self.socket]))

    def tool(self, name, **arguments):
        result = self.request("tools/call", name=name, arguments=arguments)
        if result.get("isError"):
            raise Failed(f"{name}: {result['content'][0]['text'][:300]}")
        return result.get("structuredContent")

    def snapshot(self):
        self.state = self.tool("get_window_state", **self.where)
        return self.state["tree_markdown"]

    def tokens(self, pattern):
        """They last until the next snapshot."""
        rows = re.findall(rf"\[(\d+)\] {pattern}", self.snapshot())
        if not rows:
            raise Failed(f"cua-driver lists no {pattern}")
        return [f"{self.state['snapshot_id']}:{row}" for row in rows]

    def aim(self, label):
        # GTK 4 says a button's name twice.
        return self.tokens(f'[a-z ]+ "{label}(?: {label})?"')[0]

    def click(self, token):
        """A click says nothing of its effect, so a snapshot follows it."""
        self.tool("click", element_token=token)
        self.snapshot()

    def once(self):
        """Its quickest single call, which has a server running already."""
        return run(CUA, "call", "get_window_state", json.dumps(self.where), "--socket", self.socket)


class Library(Process):
    def __init__(self, python, name, window):
        self.command, self.pid = [python, "-B", HERE / "library.py", name, window.pid], window.pid
        super().__init__(self.command)

    def snapshot(self):
        return self.ask(["snapshot"])


class Pyatspi(Library):
    def __init__(self, window):
        super().__init__(SYSTEM_PYTHON, "pyatspi", window)

    def once(self):
        return run(*self.command, stdin='["snapshot"]\n')


class Xa11y(Library):
    def __init__(self, window):
        super().__init__(sys.executable, "xa11y", window)

    def once(self):
        return run(Path(sys.executable).with_name("xa11y"), "tree", "--pid", self.pid)


OURS = "jev-pilot"
DRIVERS = {OURS: JevPilot, "cua-driver": Cua, "xa11y": Xa11y, "pyatspi": Pyatspi}
