"""Runs MiniWoB++ through the jev-pilot binary, and prints each task's reward, actions, requests and time."""

import argparse
import fnmatch
import queue
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import episode
import miniwob_files
import picks
import relay
from browser import Browser

ROOT = Path(__file__).resolve().parents[2]


def arguments():
    parser = argparse.ArgumentParser(prog="scripts/miniwob", description=__doc__)
    parser.add_argument("tasks", nargs="*", default=["*"], help="names or patterns (default: all 130)")
    parser.add_argument("--decider", choices=["literal", "jev", "replay", "relay"], default="literal",
                        help="replay answers from --picks; relay shows each request to a picker and writes --picks")
    parser.add_argument("--seeds", type=int, nargs="+", help="default: 101 to 105, or the seeds in --picks")
    parser.add_argument("--picks", type=Path, default=ROOT / "fixtures/miniwob/picks.jsonl")
    parser.add_argument("--port", type=int, default=8765, help="where pickers call the relay")
    parser.add_argument("--jobs", type=int, default=2, help="episodes at a time, each in a browser of its own")
    parser.add_argument("--binary", type=Path, default=ROOT / "target/debug/jev-pilot")
    options = parser.parse_args()
    options.tasks = [task for task in miniwob_files.tasks() if any(fnmatch.fnmatch(task, name) for name in options.tasks)]
    if not options.tasks:
        parser.error("no task has such a name")
    if options.decider == "relay" and options.picks.exists():
        parser.error(f"{options.picks} exists. Name a new file with --picks")
    return options


def line(done):
    result = done["result"]
    reward = "-" if done["reward"] is None else f"{done['reward']:.2f}"
    said = " ".join(filter(None, [result["status"], result.get("reason"), done["note"], "FALSE DONE" * episode.is_false_done(done)]))
    return (f"{done['task']:28} {done['seed']:5} {reward:>6} {result.get('actions', 0):7} {result.get('jev_calls', 0):8} "
            f"{done['seconds']:7.1f}  {said}")


def summary(episodes):
    counts = Counter(map(episode.outcome, episodes))
    counts["reported done without a positive reward"] = sum(map(episode.is_false_done, episodes))
    names = ["won", "partly won", "stopped", "lost", "reported done without a positive reward"]
    return "\n".join(f"{counts[name]:4} of {len(episodes)} ({counts[name] / len(episodes):5.1%}) {name}" for name in names)


def main():
    options = arguments()
    kept = picks.load(options.picks) if options.decider == "replay" else {}
    desk = relay.Desk(options.port) if options.decider == "relay" else None
    seeds = options.seeds or sorted({seed for _, seed in kept}) or range(101, 106)
    plan = [(task, seed) for task in options.tasks for seed in seeds]
    if desk:
        # In the order of their names, the tasks would tell a picker what comes next.
        random.Random(0).shuffle(plan)
    idle, browsers, episodes = queue.SimpleQueue(), [], []

    def play(task, seed):
        try:
            browser = idle.get_nowait()
        except queue.Empty:
            browsers.append(browser := Browser())
        picker = desk and desk.ask
        if options.decider == "replay":
            remaining = iter(kept[task, seed])
            picker = lambda _: next(remaining, None)
        episodes.append(done := episode.run(options.binary, browser, task, seed, "jev" if picker else options.decider, picker))
        idle.put(browser)
        print(line(done), flush=True)

    print(f"{'task':28}  seed reward actions requests seconds  result")
    pool = ThreadPoolExecutor(options.jobs)
    try:
        for played in [pool.submit(play, *each) for each in plan]:
            played.result()
        print(summary(episodes), flush=True)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        if desk:
            picks.save(options.picks, sorted(episodes, key=lambda done: (done["task"], done["seed"])))
            desk.finish()
        for browser in browsers:
            browser.close()


if __name__ == "__main__":
    main()
