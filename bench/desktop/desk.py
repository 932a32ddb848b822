"""A throw-away desktop with a home of its own, and the processes on it."""

import os
import secrets
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

SETTINGS = {
    "LANG": "C.UTF-8",
    "XDG_SESSION_TYPE": "x11",
    "ACCESSIBILITY_ENABLED": "1",
    "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1",
    "GSETTINGS_BACKEND": "keyfile",
    "GIO_USE_VFS": "local",
    "GTK_USE_PORTAL": "0",
    "GSK_RENDERER": "cairo",
    "SAL_USE_VCLPLUGIN": "gtk3",
    "CUA_DRIVER_RS_TELEMETRY_ENABLED": "false",
    "CUA_DRIVER_RS_UPDATE_CHECK": "false",
    "DO_NOT_TRACK": "1",
}


@contextmanager
def running(command, **streams):
    """A program in a process group of its own, which ends with the block."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | streams
    process = subprocess.Popen(list(map(str, command)), start_new_session=True, **streams)
    try:
        yield process
    finally:
        # Asked first, so that servers remove their sockets.
        for how in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, how)
                process.wait(2)


def until(what, condition, seconds=90):
    limit = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > limit:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.02)
    return found


@contextmanager
def desktop():
    """Replaces this process's environment, so that nothing it starts finds the user's desktop or keys."""
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-", ignore_cleanup_errors=True)))
        folders = {name: root / name.lower() for name in ("HOME", "XDG_RUNTIME_DIR", "TMPDIR")}
        for folder in folders.values():
            folder.mkdir(mode=0o700)
        displays = iter(lambda: 200 + secrets.randbelow(50_000), None)
        display = next(f":{number}" for number in displays if not Path(f"/tmp/.X11-unix/X{number}").exists())
        bus, authority = f"unix:path={root}/bus", root / "xauthority"
        own = {"DISPLAY": display, "XAUTHORITY": authority, "DBUS_SESSION_BUS_ADDRESS": bus, "PATH": os.environ["PATH"]}
        own["DBUS_SYSTEM_BUS_ADDRESS"] = f"unix:path={root}/no-system-bus"
        os.environ.clear()
        os.environ.update({name: str(value) for name, value in (SETTINGS | folders | own).items()})
        authority.touch()
        subprocess.run(["xauth", "add", display, ".", secrets.token_hex(16)], check=True)
        for server in (
            f"Xvfb {display} -displayfd 1 -screen 0 1600x1000x24 -nolisten tcp -noreset -auth {authority}",
            f"dbus-daemon --session --nofork --print-address --address {bus}",
            "openbox --sm-disable --startup echo",
        ):
            if not stack.enter_context(running(server.split(), stdout=subprocess.PIPE)).stdout.readline():
                raise SystemExit(f"Could not start {server}")
        yield


def write(name, text):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def usage(pid):
    """A process's CPU time so far in milliseconds, and its resident memory in MB."""
    nanoseconds = 0
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(OSError):
            nanoseconds += int((thread / "schedstat").read_text().split()[0])
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return nanoseconds / 1e6, pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def rest(pid, span=0.1, seconds=1.0):
    """Waits for an app to finish drawing, so that one driver does not pay for another's work. Some never do."""

    def idle():
        before = usage(pid)[0]
        time.sleep(span)
        return usage(pid)[0] - before < span * 100

    with suppress(TimeoutError):
        until("an idle app", idle, seconds)
