"""A whole goal on a form of five fields, with a stand-in for Jev that takes 300 ms."""

import itertools
import json
import select
import time
import urllib.request
from pathlib import Path

import relay
from apps import form, opened
from desk import rest
from drivers import BINARY, Cua, Failed, run
from tally import interleaved, table, timed, verdict

DELAY = 0.3
FIELDS = ["Name", "Street", "City", "Country", "Company"]
GOALS = [f"--goal=set {field} to {{{field.lower()}}}" for field in FIELDS] + ["--goal=click Save"]
PEOPLE = ("".join(letters).title() for letters in itertools.product("bdfgklmnprst", "aeiou", "lmnrs", "aeiou"))


def values():
    person = next(PEOPLE)
    return {field.lower(): person + ending for field, ending in zip(FIELDS, ["", " Road", "ton", "land", " Ltd"])}


def variables(values):
    return [f"--var={name}={value}" for name, value in values.items()]


def answer(name, question, state):
    """Reads the field off the instruction that a question quotes. It is no model."""
    quoted = question["instructions"].splitlines()[0]
    field = next((field for field in FIELDS if f"set {field} " in quoted), None)
    verb, label = ("fill", field) if field else ("click", "Save")
    done = any(line.startswith(verb) and f'"{label}"' in line for line in state.get("history", []))
    name = name.rpartition(".")[2]
    if question["type"] == "noul":
        return {"type": "noul", "noul": 0.99 if name == f"fits_{verb}" or (name == "goal_satisfied" and done) else 0.01}
    options, wanted = question["criteria"], state["variables"].get(f"{{{label.lower()}}}")
    fits = {
        "action": lambda option: option == ("done" if done else verb),
        f"target_{verb}": lambda option: f'"{label}"' in options[option],
        "text": lambda option: isinstance(options[option], dict) and options[option]["text"] == wanted,
    }.get(name, lambda _: False)
    choice = next(filter(fits, options), list(options)[-1])
    return {"type": "choice", "choice": choice, "confidence": 1.0, "probabilities": {one: float(one == choice) for one in options}}


class StandIn:
    def __init__(self):
        self.requests = 0
        self.url = f"http://127.0.0.1:{relay.serve(self.respond).server_port}"

    def respond(self, _, body):
        due, request = time.monotonic() + DELAY, json.loads(body)
        self.requests += 1
        answers = {name: answer(name, question, request["state"]) for name, question in request["questions"].items()}
        time.sleep(max(0, due - time.monotonic()))
        return json.dumps({"model": "stand-in", "answers": answers})

    def ask(self, screen):
        urllib.request.urlopen(self.url, json.dumps({"state": {"screen": screen}, "questions": {}}).encode()).read()


def baseline(cua, jev, values):
    """Look, ask and act for each action, then look and ask once more. Its server is running already."""
    for index, value in enumerate(values.values()):
        token = cua.tokens('text "')[-1 - index]
        jev.ask(cua.state["tree_markdown"])
        cua.tool("set_value", element_token=token, value=value)
    token = cua.aim("Save")
    jev.ask(cua.state["tree_markdown"])
    cua.click(token)
    jev.ask(cua.state["tree_markdown"])


def check_saved(window, *people):
    """The form's own word for what was entered."""
    output = window.process.stdout
    lines = output.read1().splitlines() if select.select([output], [], [], 5)[0] else []
    if list(map(json.loads, lines)) != [list(person.values()) for person in people]:
        raise Failed(f"the form saved {lines}, not {people}")


def main(options):
    jev, automation, requests = StandIn(), Path.home() / "add.toml", {}
    with opened("Address book", form()) as window, Cua(window) as cua:

        def pilot(*arguments):
            return lambda values: run(BINARY, *arguments, *variables(values), TYPESAFE_BASE_URL=jev.url, TYPESAFE_API_KEY="none")

        def sample(name, way):
            wanted, before = values(), jev.requests
            rest(window.pid)
            took = timed(way, wanted)
            check_saved(window, wanted)
            requests[name] = jev.requests - before
            return took

        sample("Learning", pilot("--pid", window.pid, *GOALS, "--save", automation))
        ways = {
            "One request an action, over cua-driver": lambda values: baseline(cua, jev, values),
            "jev-pilot": pilot("--pid", window.pid, *GOALS),
            "jev-pilot, replayed": pilot("run", automation),
        }
        samplers = {name: lambda name=name, way=way: sample(name, way) for name, way in ways.items()}
        times = interleaved(options.rounds, samplers)
    base, decided, replayed = times.values()
    rows = ([name, requests[name], took, base / took] for name, took in times.items())
    table("Five fields and Save", ["Way", "Requests", "ms", "x baseline"], rows)
    verdict("3x the baseline", base / decided >= 3, f"{base / decided:.1f}x")
    verdict("10x the baseline, replayed", base / replayed >= 10, f"{base / replayed:.1f}x")
