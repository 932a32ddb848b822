"""One episode: the ordinary binary gets a browser's port and the task's sentence."""

import json
import os
import subprocess
import tempfile
import time

import picks
import relay

MAX_STEPS = 40
SERVICE_SETTINGS = ("TYPESAFE_", "JEV_API_KEY", "OPENAI_", "JEV_PILOT_LLM_MODEL")


def run(binary, browser, task, seed, decider, picker=None):
    """`picker`, if given, turns a Jev request into a pick and stands in for Jev."""
    goal = browser.start(task, seed)
    episode = {"task": task, "seed": seed, "goal": goal, "picks": [], "note": ""}
    live = decider == "jev" and not picker
    environment = {name: value for name, value in os.environ.items() if live or not name.startswith(SERVICE_SETTINGS)}

    def respond(_, body):
        request = json.loads(body)
        # Once the page has scored the episode, no pick can change the reward.
        pick = picker(request) if browser.reward() is None else None
        try:
            answer = picks.reply(request, pick or picks.STOP)
            episode["picks"] += [pick] * bool(pick)
        except LookupError as error:
            answer, episode["note"] = picks.reply(request, picks.STOP), str(error)
        return json.dumps(answer)

    if picker:
        server = relay.serve(respond)
        environment |= {"TYPESAFE_BASE_URL": f"http://127.0.0.1:{server.server_port}", "TYPESAFE_API_KEY": "none"}
        environment["JEV_PILOT_JEV_TIMEOUT"] = "7200"
    # The sentence asks for whatever it deletes, sends or buys.
    command = [binary, "--cdp", str(browser.port), "--goal", goal, "--decider", decider, "--allow-destructive", "--json"]
    command += ["--max-steps", str(MAX_STEPS), "--timeout", "7200s" if picker else "60s"]
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as home:
        ran = subprocess.run(command, env=environment | {"JEV_PILOT_HOME": home}, capture_output=True, text=True)
    seconds = time.monotonic() - began
    if picker:
        server.shutdown()
        server.server_close()
    lines = ran.stdout.splitlines()
    result = json.loads(lines[-1]) if lines else {"status": "crashed", "message": ran.stderr}
    return episode | {"reward": browser.reward(), "result": result, "seconds": seconds}


def outcome(episode):
    reward = episode["reward"]
    # A few tasks end by a clock of their own, with or without an action.
    if reward is None or (reward <= 0 and not episode["result"].get("actions")):
        return "stopped"
    return "won" if reward >= 1 else "partly won" if reward > 0 else "lost"


def is_false_done(episode):
    return episode["result"]["status"] == "done" and (episode["reward"] or 0) <= 0
