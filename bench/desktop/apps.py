"""The windows that are measured."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from desk import rest, running, until, write

SYSTEM_PYTHON = "/usr/bin/python3"
HERE = Path(__file__).parent


@dataclass
class Case:
    title: str
    command: Callable[[], list]
    # Two controls that change the window each time they are clicked in turn.
    clicks: tuple = ()
    # Has a field that another program can write to.
    field: bool = False
    gtk4: bool = False
    # Was not used for tuning.
    held_out: bool = False
    # xa11y tries to list every cell of a sheet, which stops the app for everyone.
    sheet: bool = False


@dataclass
class Window:
    pid: int
    id: int
    process: subprocess.Popen


def page(rows):
    table = "".join(f"<tr><td>Item {n}<td><a href=#{n}>Link {n}</a><td><button>Buy {n}</button>" for n in range(rows))
    path = write("page.html", (HERE / "form.html").read_text() + f"<table>{table}</table>" * bool(rows))
    flags = """--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update
        --disable-sync --force-renderer-accessibility""".split() + ["--no-sandbox"] * (os.geteuid() == 0)
    return ["chromium", *flags, f"--user-data-dir={tempfile.mkdtemp(dir=Path.home())}", path.as_uri()]


def office(*arguments):
    profile = Path(tempfile.mkdtemp(dir=Path.home()))
    setting = '<prop oor:name="ShowTipOfTheDay"><value>false</value></prop>'
    item = f'<item oor:path="/org.openoffice.Office.Common/Misc">{setting}</item>'
    items = f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{item}</oor:items>'
    write(profile / "user/registrymodifications.xcu", items)
    return ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--norestore", "--nologo", *arguments]


def sheet(rows):
    lines = "".join(f"Item {n},{n},{n * 3},Note {n}\n" for n in range(rows))
    return office("--infilter=CSV:44,34,76", write(f"rows-{rows}.csv", lines))


def folder():
    return [write(f"files/f{n:02}.txt", "x") for n in range(30)][0].parent


def form(rows=0):
    return [SYSTEM_PYTHON, HERE / "form.py", rows]


ZENITY = "zenity --forms --title=Survey --add-entry=Name --add-combo=Size --combo-values=Small|Medium|Large"
CASES = {
    "gnome-calculator": Case("Calculator", lambda: ["gnome-calculator"], ("7", "8"), field=True, gtk4=True),
    "galculator": Case("galculator", lambda: ["galculator"], ("7", "AC")),
    "mousepad": Case("Mousepad", lambda: ["mousepad"], ("Undo", "Redo"), field=True),
    "gtk3-widget-factory": Case("widget-factory", lambda: ["gtk3-widget-factory"], ("checkbutton",) * 2, field=True),
    "zenity": Case("Survey", ZENITY.split, field=True),
    "thunar": Case("Thunar", lambda: ["thunar", folder()], ("Open Parent", "Back")),
    "featherpad": Case("Untitled", lambda: ["featherpad"], ("Undo", "Redo"), field=True),
    "chromium-form": Case("Order form", lambda: page(0), ("Add",) * 2),
    "chromium-300-rows": Case("Order form", lambda: page(300), ("Add",) * 2),
    "calc": Case("LibreOffice Calc", lambda: office("--calc"), ("Bold",) * 2, sheet=True),
    "gedit": Case("gedit", lambda: ["gedit"], field=True, held_out=True),
    "gnome-text-editor": Case("Text Editor", lambda: ["gnome-text-editor"], field=True, gtk4=True, held_out=True),
    "kcalc": Case("KCalc", lambda: ["kcalc"], ("7", "AC"), held_out=True),
    "writer": Case("LibreOffice Writer", lambda: office("--writer"), ("Bold",) * 2, held_out=True),
}


@contextmanager
def opened(title, command):
    def listed():
        lines = subprocess.run(["wmctrl", "-lp"], capture_output=True, text=True).stdout.splitlines()
        return next((line.split() for line in lines if title in line), None)

    with running(command, stdout=subprocess.PIPE) as process:
        number, _, pid, *_ = until(f"the window {title!r}", listed)
        rest(int(pid), span=0.7, seconds=6)
        yield Window(int(pid), int(number, 16), process)
    until("the window to close", lambda: not listed())
