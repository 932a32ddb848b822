"""Snapshots and clicks, beside the other drivers."""

import re
import sys
from contextlib import ExitStack
from statistics import geometric_mean

from apps import CASES, opened
from desk import rest, until
from drivers import DRIVERS, OURS, Failed, Pyatspi
from tally import interleaved, table, timed, verdict

CUA = "cua-driver"
# What has neither a use nor words of its own. A password's text is withheld on purpose.
UNLISTED = re.compile("frame|dialog|window|application|panel|filler|group|pane|scroll bar|separator|ruler|image|icon|animation|password")


def words(text):
    return set(re.findall(r"\w+", text.lower()))


def start(text):
    """A snapshot shortens a long text, and `extract` gives the rest."""
    return text if len(text) <= 60 else text[:60].rpartition(" ")[0]


def missing(ours, seen):
    """The controls and texts that pyatspi sees and our snapshot lacks."""
    said = words(ours.replace("\\n", " "))
    # GTK names what has no name after its class or its icon.
    wanted = ((role, re.sub(r"^(Gtk|Editor)[A-Z]\w+$|.*-symbolic$", "", name), start(text)) for role, name, text, _ in seen)
    return [f"{role} {name or text!r}" for role, name, text in wanted if not UNLISTED.search(role) and words(f"{name} {text}") - said]


def is_fresh(case, ours, judge):
    """Whether a change that another program has just made is in the very next snapshot."""
    before = ours.snapshot()
    if case.field:
        judge.ask(["write", "4711"])
        return "4711" not in before and "4711" in ours.snapshot()
    fresh = True
    for label in case.clicks:
        before, seen = ours.snapshot(), judge.snapshot()
        judge.ask(["click", label])
        until("the click's effect", lambda: judge.snapshot() != seen, 5)
        fresh &= ours.snapshot() != before
    return fresh


def clicks(case, driver, judge, window):
    """The mean of the two clicks. pyatspi must see each one's effect."""
    times = []
    for label in case.clicks:
        target, before = driver.aim(label), judge.snapshot()
        rest(window.pid, seconds=0.5)
        times.append(timed(driver.click, target))
        until(f"the effect of a click on {label}", lambda: judge.snapshot() != before, 5)
    return sum(times) / len(times)


def race(rounds, drivers, sample):
    """Another driver that fails is left out of this race."""
    failed = set()

    def attempt(name):
        try:
            return 0.0 if name in failed else sample(drivers[name])
        except (Failed, TimeoutError) as error:
            if name == OURS:
                raise
            print(f"{name} failed: {error}", file=sys.stderr)
            failed.add(name)
            return 0.0

    times = interleaved(rounds, {name: lambda name=name: attempt(name) for name in drivers})
    return {name: time for name, time in times.items() if name not in failed}


def measure(case, rounds, names):
    with opened(case.title, case.command()) as window, ExitStack() as stack:
        drivers = {name: stack.enter_context(DRIVERS[name](window)) for name in names if not (case.sheet and name == "xa11y")}
        ours, judge = drivers[OURS], stack.enter_context(Pyatspi(window))

        def each(method):
            def sample(driver):
                rest(window.pid, span=0.03, seconds=0.1)
                return timed(getattr(driver, method))

            return race(rounds, drivers, sample)

        result = {"fresh": is_fresh(case, ours, judge), "missing": missing(ours.snapshot(), judge.ask(["showing"]))}
        result |= {"warm": each("snapshot"), "once": each("once")}
        clickers = {name: driver for name, driver in drivers.items() if name in (OURS, CUA) and case.clicks}
        if clickers:
            result["first click"] = clicks(case, ours, judge, window)
            result["click"] = race(min(rounds, 3), clickers, lambda driver: clicks(case, driver, judge, window))
        return result


def lead(times, over=None):
    """How many times as fast we are as one driver, or as the fastest of the rest."""
    others = [time for name, time in times.items() if name != OURS and over in (name, None)]
    return min(others) / times[OURS] if others else None


def judge_mean(target, wanted, ratios):
    for held_out, which in [(False, "tuned on"), (True, "held out")]:
        if some := [ratio for app, ratio in ratios.items() if ratio and CASES[app].held_out == held_out]:
            verdict(f"{target}, apps {which}", geometric_mean(some) >= wanted, f"{geometric_mean(some):.1f}x")


def judge_each(target, wanted, ratios):
    if any(ratios.values()):
        short = [f"{app} {ratio:.1f}x" for app, ratio in ratios.items() if ratio and ratio < wanted]
        verdict(target, not short, ", ".join(short) or "every app")


def report(results, names):
    def rows(key, *ratios):
        for app, result in results.items():
            if times := result.get(key):
                yield [app, *map(times.get, names), *(lead(times, over) for over in ratios)]

    def leads(key, over=None, apps=results):
        return {app: lead(results[app][key], over) for app in apps if key in results[app]}

    table("Warm snapshot, ms", ["App", *names, "x cua-driver", "x fastest"], rows("warm", CUA, None))
    judge_mean("10x cua-driver by geometric mean", 10, leads("warm", CUA))
    judge_each("2x the fastest other driver", 2, leads("warm"))
    stale = [app for app, result in results.items() if not result["fresh"]]
    verdict("a change from outside is in the next snapshot", not stale, ", ".join(stale) or "every app")
    lacks = [f"{app}: {', '.join(result['missing'])}" for app, result in results.items() if result["missing"]]
    verdict("every control and text that pyatspi sees", not lacks, "; ".join(lacks) or "every app")

    table("One-shot snapshot, ms", ["App", *names, "x fastest"], rows("once", None))
    judge_each("3x the fastest other driver", 3, leads("once"))

    clicked = {app: result for app, result in results.items() if "click" in result}
    lines = ([app, one["first click"], one["click"][OURS], one["click"].get(CUA), lead(one["click"])] for app, one in clicked.items())
    table("Click and its effect, ms", ["App", "jev-pilot, first two", OURS, CUA, "x cua-driver"], lines)
    judge_mean("5x cua-driver by geometric mean, without GTK 4", 5, leads("click", apps=[app for app in clicked if not CASES[app].gtk4]))


def main(options):
    results = {}
    for app in options.apps:
        try:
            results[app] = measure(CASES[app], options.rounds, options.drivers)
            print(app, results[app], file=sys.stderr, flush=True)
        except (Failed, TimeoutError) as error:
            options.failures.append(f"{app}: {error}")
    report(results, options.drivers)
