"""Picks: one decision each, as made from a Jev request, kept on disk, and turned into a reply."""

import json
from collections import defaultdict

YES, NO = 0.99, 0.01
STOP = {"verb": "stop"}


def options(request, question):
    """A choice's options by name, with the id of the part that lists each."""
    parts = {name: part for name, part in request["questions"].items() if name == question or name.startswith(f"{question}_part")}
    return {name: (part, description) for part, body in reversed(parts.items()) for name, description in body["criteria"].items()}


def label(description):
    return description["text"] if isinstance(description, dict) else description


def questions_of(verb):
    """Which field of a pick answers which question."""
    return {"target": f"target_{verb}", "text": "text", "drop": "drop"}


def from_names(request, verb, target=None, extra=None):
    """The pick that these option names stand for. Raises ValueError for one that was not on offer."""
    if verb != "stop" and verb not in options(request, "action"):
        raise ValueError(f"{verb} is no option of action")
    pick = {"verb": verb}
    if verb in ("stop", "done"):
        return pick
    if not extra and verb in ("fill", "type", "append", "set", "drag"):
        raise ValueError(f"{verb} needs a second option")
    for field, name in [("target", target)] + [("drop" if verb == "drag" else "text", extra)] * bool(extra):
        question = questions_of(verb)[field]
        if name not in (offered := options(request, question)):
            raise ValueError(f"{name} is no option of {question}")
        pick[field] = label(offered[name][1])
        pick[f"{field}_option"] = name
    return pick


def reply(request, pick):
    """What Jev would send if it were sure of `pick`. Raises LookupError if that is not on offer."""
    verb = pick["verb"]
    chosen = {"action": "done" if verb == "stop" else verb}
    for field, question in questions_of(verb).items():
        if field in pick:
            offered = options(request, question)
            alike = [name for name, (_, description) in offered.items() if label(description) == pick[field]]
            # A description can gain a fact, and a name can be renumbered. Either one finds the option.
            name = pick[f"{field}_option"] if not alike or pick[f"{field}_option"] in alike else alike[0]
            if name not in offered:
                raise LookupError(f"not on offer: {verb} {pick[field]}")
            chosen[offered[name][0]] = name
    yes = {f"fits_{verb}", "goal_satisfied" if verb == "done" else ""}
    answers = {}
    for name, question in request["questions"].items():
        # Look-ahead goes unanswered, so every action rests on a pick of its own.
        if name.startswith("next"):
            continue
        if question["type"] == "noul":
            answers[name] = {"type": "noul", "noul": YES if name in yes else NO}
        else:
            choice = chosen.get(name, list(question["criteria"])[-1])
            probabilities = {option: float(option == choice) for option in question["criteria"]}
            answers[name] = {"type": "choice", "choice": choice, "confidence": 1.0, "probabilities": probabilities}
    return {"model": "picks", "answers": answers}


def load(path):
    """The kept picks, by task and seed."""
    episodes = [json.loads(line) for line in path.read_text().splitlines()]
    return defaultdict(list, {(episode["task"], episode["seed"]): episode["picks"] for episode in episodes})


def save(path, episodes):
    kept = [{key: episode[key] for key in ("task", "seed", "goal", "reward", "picks")} for episode in episodes]
    path.write_text("".join(json.dumps(episode, ensure_ascii=False) + "\n" for episode in kept))
