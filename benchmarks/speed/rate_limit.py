"""`eval` with no setting, on servers that refuse whatever a token bucket does not allow."""

import argparse

from benchmarks.speed.rig import burnish, project, row, serving, tasks_of

SECONDS = 25
LIMITS = [(40, 40), (150, 150)]  # calls a second, and the bucket's size


def measure(rate: int, burst: int) -> None:
    tasks = tasks_of(train=rate * SECONDS + burst)
    with project(tasks) as folder, serving(rate=rate, burst=burst) as server:
        lost = len(tasks) - burnish("eval", folder, server.url)["attempts"]
        calls = server.take_calls()
    taken = [call.began for call in calls if not call.refused]
    # The bucket starts full, and that is allowed on top of the rate.
    used = len(taken) / (burst + rate * (max(taken) - min(taken)))
    refused = 1 - len(taken) / len(calls)
    row(
        f"A limit of {rate} calls/s",
        "85% of it, none lost, under 5% refused",
        f"{used:.0%} of it, {lost} lost, {refused:.1%} refused",
        used >= 0.85 and not lost and refused < 0.05,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.parse_args()
    for limit in LIMITS:
        measure(*limit)
