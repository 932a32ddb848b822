"""Times jev-pilot beside cua-driver, xa11y and pyatspi, and prints Markdown. Start it with scripts/bench."""

import argparse
import os
import signal
import sys

import commands
import compare
import goals
import growth
from apps import CASES
from desk import desktop
from drivers import DRIVERS, OURS, Failed

PARTS = {"compare": compare.main, "goal": goals.main, "scale": growth.scale, "server": growth.server, "commands": commands.main}

parser = argparse.ArgumentParser("scripts/bench", description=__doc__, epilog="JEV_PILOT_BINARY names a build to use as it is.")
parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="what to measure (default: all)")
parser.add_argument("--apps", nargs="+", choices=CASES, default=list(CASES), metavar="APP", help=f"for compare: {', '.join(CASES)}")
parser.add_argument("--drivers", nargs="*", choices=DRIVERS, default=list(DRIVERS), help="for compare (default: all)")
parser.add_argument("--rounds", type=int, default=7, help="timed rounds, after one to warm up (default: 7)")
options = parser.parse_args()
if options.rounds < 1:
    parser.error("--rounds must be at least 1")
options.drivers = list(dict.fromkeys([OURS, *options.drivers]))
options.failures = []

signal.signal(signal.SIGTERM, lambda *_: sys.exit(130))
with desktop():
    for part in options.parts:
        before = os.getloadavg()[0]
        try:
            PARTS[part](options)
        except (Failed, TimeoutError) as error:
            options.failures.append(f"{part}: {error}")
        print(f"\nLoad on {os.cpu_count()} cores: {before:.1f} before, {os.getloadavg()[0]:.1f} after.", flush=True)
sys.exit("\n".join(f"Not measured: {failure}" for failure in options.failures) or 0)
