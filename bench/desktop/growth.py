"""How time and memory grow: with the size of a document, and with the age of a server."""

import itertools
import time

from apps import form, opened, page, sheet
from desk import usage
from drivers import JevPilot
from tally import interleaved, table, timed, verdict

DOCUMENTS = {"Page": ("Order form", page, 300), "List": ("Address book", form, 1000), "Sheet": ("LibreOffice Calc", sheet, 1000)}
EARLY, LATE = 500, 10_000
IDLE_SECONDS = 5


def cost(title, command, rounds):
    with opened(title, command) as window, JevPilot(window) as ours:
        took = interleaved(rounds, {"": lambda: timed(ours.snapshot)})[""]
        return took, usage(ours.process.pid)[1], len(ours.snapshot().splitlines())


def scale(options):
    rows = []
    for kind, (title, command, size) in DOCUMENTS.items():
        small, large = (cost(title, command(count), options.rounds) for count in (size, size * 10))
        rows.append([kind, size, *itertools.chain(*zip(small, large)), large[0] / small[0]])
    header = ["Document", "Rows", "ms", "ms at 10x", "MB", "MB at 10x", "Lines", "Lines at 10x", "Time ratio"]
    table("Ten times the rows, with the same part showing", header, rows)
    worst = max(row[-1] for row in rows)
    verdict("at most 3x the time", worst <= 3, f"{worst:.1f}x at worst")


def app_cpu(window, ours, calls=30):
    """What one write costs the app, which must not grow however long it is driven."""
    before = usage(window.pid)[0]
    for call in range(calls):
        ours.tool("input", command="fill", target="City", text=f"Town {call}")
    return (usage(window.pid)[0] - before) / calls


def server(_):
    with opened("Address book", form()) as window, JevPilot(window) as ours:
        memory, burden = {}, {}
        for call in range(1, LATE + 1):
            if call % 10 == 0:
                ours.tool("input", command="fill", target="Name", text=f"Ada {call}")
            elif call % 10 == 5:
                ours.tool("observe")
            else:
                ours.tool("snapshot", diff=call % 2 == 0)
            if call in (EARLY, LATE):
                memory[call], burden[call] = usage(ours.process.pid)[1], app_cpu(window, ours)
        before = usage(ours.process.pid)[0]
        time.sleep(IDLE_SECONDS)
        idle = (usage(ours.process.pid)[0] - before) / IDLE_SECONDS
    header = [f"MB after {EARLY} calls", f"MB after {LATE}", "Idle CPU, ms a second", "The app's CPU a write, early", "Late"]
    table("MCP server", header, [[memory[EARLY], memory[LATE], idle, burden[EARLY], burden[LATE]]])
    growth = memory[LATE] / memory[EARLY] - 1
    verdict("memory within 10%, and idle CPU near zero", growth <= 0.1 and idle < 1, f"{growth:+.1%}, {idle:.2f} ms a second")
