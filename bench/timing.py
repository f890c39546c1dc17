"""Interleaved timing."""

import time
from statistics import median


def time_call(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def time_interleaved(calls, round_count=5, round_seconds=0.03, round_delay_seconds=0.0):
    """Run `calls` interleaved, and return for each the minimum over the rounds of its median seconds in a round."""
    best = [float("inf")] * len(calls)
    for _ in range(round_count):
        time.sleep(round_delay_seconds)
        for index, call in enumerate(calls):
            time.sleep(0.01)  # The previous call's threads may still be spinning.
            times = [time_call(call)]
            deadline = time.perf_counter() + round_seconds - times[0]
            while time.perf_counter() < deadline:
                times.append(time_call(call))
            best[index] = min(best[index], median(times))
    return best


def format_speedup(ratio):
    return f"{ratio:.1f}×" if ratio >= 1 else f"**{ratio:.2f}×, lost**"


def format_duration(seconds):
    unit, scale = ("µs", 1e6) if seconds < 1e-3 else ("ms", 1e3) if seconds < 1 else ("s", 1)
    value = seconds * scale
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"
