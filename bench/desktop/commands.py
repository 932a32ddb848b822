"""Every other command, through the command line and over MCP, on a small window and a large one."""

import itertools
import json
from pathlib import Path

from apps import form, opened, page
from desk import write
from drivers import BINARY, JevPilot, run
from goals import FIELDS, GOALS, check_saved, values
from tally import interleaved, table, timed

ROWS = 20
COUNTER = itertools.count()


def calls(button):
    """For each command: its command line, its tool, and the tool's arguments."""
    text = f"Ada {next(COUNTER)}"
    return {
        "apps": (["apps"], "look", {"command": "apps"}),
        "windows": (["windows"], "look", {"command": "windows"}),
        "snapshot": (["snapshot"], "snapshot", {}),
        "find": (["find", button], "look", {"command": "find", "target": button}),
        "observe": (["observe", f"click {button}"], "observe", {"instruction": f"click {button}"}),
        "extract": (["extract", "Name"], "extract", {"instruction": "Name"}),
        "wait": (["wait", button], "look", {"command": "wait", "target": button}),
        "menu": (["menu"], "look", {"command": "menu"}),
        "fill": (["fill", "Name", text], "input", {"command": "fill", "target": "Name", "text": text}),
        "act": (["act", "set Name", "--text", text], "act", {"instruction": "set Name", "text": text}),
        "dry run": (["act", f"click {button}", "--dry-run"], "act", {"instruction": f"click {button}", "dryRun": True, "status": "planned"}),
        "screenshot": (["screenshot", "--out", Path.home() / "window.png"], "look", {"command": "screenshot"}),
        "ocr": (["ocr"], "look", {"command": "ocr"}),
    }


def both_fronts(title, command, button, rounds):
    def by_command_line(name):
        return timed(run, BINARY, *calls(button)[name][0], "--pid", window.pid)

    def by_mcp(name):
        _, tool, arguments = calls(button)[name]
        return timed(lambda: ours.tool(tool, **arguments))

    with opened(title, command) as window, JevPilot(window) as ours:
        return {
            name: interleaved(rounds, {front: lambda front=front: front(name) for front in (by_command_line, by_mcp)}).values()
            for name in calls(button)
        }


def whole_runs(rounds):
    def median(work):
        return interleaved(rounds, {"": lambda: timed(work)})[""]

    with opened("Address book", form()) as window, JevPilot(window) as ours:
        idle = timed(lambda: ours.tool("input", "no_effect", command="click", target="Idle"))
        yield "A click with no effect (its limit is 2000)", idle
        in_vain = timed(lambda: ours.tool("look", "failed", command="wait", target="Nothing", timeout="500ms"))
        yield "A wait in vain (its limit is 500)", in_vain

        people = [values() for _ in range(ROWS)]
        rows = write("people.csv", "\n".join(",".join(row) for row in [FIELDS, *(person.values() for person in people)]))
        goals = [goal.removeprefix("--goal=") for goal in GOALS]
        automation = write("rows.toml", f"goal = {json.dumps(goals)}\nwindow = 'Address book'\n")
        yield "`--each`, a row of five fields and Save", timed(run, BINARY, "run", automation, "--each", rows) / ROWS
        check_saved(window, *people)
        yield "`runs report`", median(lambda: run(BINARY, "runs", "report", "last"))
    yield "Starting and ending a sandbox", median(lambda: run(BINARY, "apps", "--sandbox"))
    yield "Starting the process", median(lambda: run(BINARY, "--version"))


def main(options):
    rounds = min(options.rounds, 3)
    small, large = both_fronts("Address book", form(), "Save", rounds), both_fronts("Order form", page(300), "Add", rounds)
    header = ["Command", "Small form, CLI", "Small form, MCP", "Page of 300 rows, CLI", "Page of 300 rows, MCP"]
    table("Other commands, ms", header, ([name, *small[name], *large[name]] for name in small))
    table("Limits and whole runs, ms", ["Work", "ms"], whole_runs(rounds))
