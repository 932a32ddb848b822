"""A headless Chromium that shows one episode at a time, and knows its reward."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path
from urllib.parse import urlparse

import miniwob_files
import websocket

START = (Path(__file__).parent / "start.js").read_text()
LOADED = "new Promise(done => document.readyState == 'complete' ? done() : addEventListener('load', () => setTimeout(done)))"
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --remote-debugging-port=0 --window-size=500,500 --no-startup-window""".split()


class Browser:
    def __init__(self):
        program = os.environ.get("JEV_PILOT_BROWSER") or shutil.which("chromium") or shutil.which("google-chrome")
        if not program:
            raise SystemExit("No browser was found. Install Chromium, or set JEV_PILOT_BROWSER")
        self.profile = tempfile.mkdtemp(prefix="miniwob-")
        flags = FLAGS + [f"--user-data-dir={self.profile}"] + ["--no-sandbox"] * (os.geteuid() == 0)
        self.process = subprocess.Popen([program, *flags], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        address = next(line.split()[-1] for line in self.process.stdout if line.startswith("DevTools listening"))
        threading.Thread(target=self.process.stdout.read, daemon=True).start()
        self.port = urlparse(address).port
        self.socket = websocket.create_connection(address, suppress_origin=True, timeout=120, http_no_proxy=["*"])
        self.lock = threading.Lock()
        tab = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=tab, flatten=True)["sessionId"]

    def call(self, method, session=None, **params):
        with self.lock:
            self.socket.send(json.dumps({"id": 1, "method": method, "params": params} | ({"sessionId": session} if session else {})))
            while "id" not in (reply := json.loads(self.socket.recv())):
                pass
        if "error" in reply or "exceptionDetails" in reply["result"]:
            raise RuntimeError(f"{method}: {reply}")
        return reply["result"]

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", self.session, expression=expression, awaitPromise=True, returnByValue=True)
        return reply["result"].get("value")

    def start(self, task, seed):
        """Loads the task afresh and starts an episode. Returns the task's sentence."""
        self.call("Page.navigate", self.session, url=miniwob_files.page(task).as_uri())
        self.evaluate(LOADED)
        # A page's title is the name of its task, which is no part of what a person is told.
        self.evaluate("document.title = 'Task'")
        return self.evaluate(f"({START})({seed})")

    def reward(self):
        """The reward before any discount for time, or None while the episode is still running."""
        return self.evaluate("WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : null")

    def close(self):
        self.process.terminate()
        self.process.wait()
        shutil.rmtree(self.profile, ignore_errors=True)
