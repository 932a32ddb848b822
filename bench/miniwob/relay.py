"""Plays Jev on loopback. The picks come from a file, or from a picker that is shown the requests and nothing else."""

import itertools
import json
import threading
import time
from concurrent.futures import Future
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import picks

MOST_PER_CALL = 14
MOST_CHARACTERS = 24_000
GATHER_SECONDS = 4
LONGEST_CALL_SECONDS = 60


def serve(respond, port=0):
    """Answers each POST with `respond(path, body)`, on threads of its own."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            answer = respond(self.path, body).encode()
            try:
                self.send_response(200)
                self.send_header("Content-Length", str(len(answer)))
                self.end_headers()
                self.wfile.write(answer)
            except ConnectionError:
                pass  # The run ended while it waited.

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    return server


def show(request):
    """The state and the options, rearranged to be short: an option stands beside the line that describes it."""
    state = dict(request["state"])
    screen = state.pop("screen")
    beside = [{} for _ in screen]
    apart = []
    for question, body in request["questions"].items():
        if body["type"] != "choice" or question.startswith("next"):
            continue
        rest = []
        for name, description in body["criteria"].items():
            lines = [at for at, line in enumerate(screen) if line == description]
            if question == "action":
                rest.append(name)
            elif len(lines) == 1:
                beside[lines[0]].setdefault(name, []).append(question.removeprefix("target_"))
            elif isinstance(description, dict):
                source = "" if description["from"] == "instruction" else f" ({description['from']})"
                rest.append(f"{name}={json.dumps(description['text'], ensure_ascii=False)}{source}")
            else:
                rest.append(name if question == "target_press" else f"{name}={description}")
        apart += [f"{question.removeprefix('target_')}: {' | '.join(rest)}"] * bool(rest)
    # The keys are listed under `press`, and the instruction is often the whole goal.
    state.pop("other_targets", None)
    if state["instruction"] == state["goal"]:
        del state["goal"]
    fields = [f"{key}: {' | '.join(value) if isinstance(value, list) else value}" for key, value in state.items() if value]
    tags = ("".join(f" [{name}: {' '.join(verbs)}]" for name, verbs in options.items()) for options in beside)
    return "\n".join([*fields, "screen:", *(f" {line}{tag}" for line, tag in zip(screen, tags)), *apart])


class Desk:
    """Where requests wait for a picker.

    A picker posts lines of `TICKET VERB [TARGET [TEXT or DROP]]` to /ITS-NAME, and gets the next requests in return.
    """

    def __init__(self, port):
        self.changed = threading.Condition()
        self.waiting = {}
        self.holders = {}
        self.tickets = itertools.count(1)
        self.finished = False
        serve(self.call, port)

    def ask(self, request):
        pick = Future()
        with self.changed:
            self.waiting[str(next(self.tickets))] = (request, pick)
            self.changed.notify_all()
        return pick.result()

    def finish(self):
        with self.changed:
            self.finished = True
            self.changed.notify_all()
        time.sleep(GATHER_SECONDS)

    def answer(self, ticket, *names):
        try:
            request, pick = self.waiting[ticket]
            pick.set_result(picks.from_names(request, *names))
            del self.waiting[ticket]
        except (KeyError, TypeError, ValueError) as error:
            return f"Not accepted: {ticket} {' '.join(names)} ({error})"

    def call(self, picker, body):
        with self.changed:
            said = list(filter(None, (self.answer(*line.split()) for line in body.splitlines() if line.strip())))

            def free():
                return [ticket for ticket in self.waiting if self.holders.get(ticket, picker) == picker]

            self.changed.wait_for(lambda: self.finished or len(free()) >= MOST_PER_CALL, GATHER_SECONDS)
            self.changed.wait_for(lambda: self.finished or free(), LONGEST_CALL_SECONDS)
            for ticket in free()[:MOST_PER_CALL]:
                shown = f"=== {ticket}\n{show(self.waiting[ticket][0])}"
                if said and sum(map(len, said)) + len(shown) > MOST_CHARACTERS:
                    break
                self.holders[ticket] = picker
                said.append(shown)
            return "\n".join(said or ["Finished." if self.finished else "Nothing is waiting. Call again."]) + "\n"
