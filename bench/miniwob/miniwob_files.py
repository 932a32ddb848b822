"""Installs MiniWoB++ and a WebSocket client into the user's cache, and finds the tasks there."""

import os
import subprocess
import sys
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "jev-pilot" / "miniwob-1.1.0"
PAGES = CACHE / "miniwob" / "html" / "miniwob"

if not (PAGES.is_dir() and (CACHE / "websocket").is_dir()):
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--upgrade", "--target", CACHE]
    subprocess.run([*install, "miniwob==1.1.0", "websocket-client"], check=True)
sys.path.append(str(CACHE))


def tasks():
    return sorted(page.stem for page in PAGES.glob("*.html"))


def page(task):
    return PAGES / f"{task}.html"
