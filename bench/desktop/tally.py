"""Timing, and the tables that show it."""

import statistics
import time

# A driver that needs longer than this for one call is timed only twice.
SLOW_MS = 1500


def timed(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - began) * 1000


def interleaved(rounds, samplers):
    """Each sampler's median. Turns rotate from round to round, and the first round only warms up."""
    names, samples = list(samplers), {name: [] for name in samplers}
    for round in range(rounds + 1):
        for name in names[round % len(names) :] + names[: round % len(names)]:
            if round <= 2 or min(samples[name]) < SLOW_MS or len(names) == 1:
                samples[name].append(samplers[name]())
    return {name: statistics.median(times[1:]) for name, times in samples.items()}


def figure(value):
    if isinstance(value, float):
        return f"{value:.1f}" if value < 20 else f"{value:.0f}"
    return "-" if value is None else str(value)


def table(title, header, rows):
    """Rows are printed as they come."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(figure, row))} |", flush=True)


def verdict(target, met, measured):
    print(f"\n{'Met' if met else 'MISSED'}: {target} ({measured}).", flush=True)
