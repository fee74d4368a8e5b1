"""Finding an endpoint's limits. The endpoints and the clock are simulated, so nothing is timed."""

import heapq
import math
import random

import pytest

from burnish.models.pacing import AdaptiveConcurrency, RateLimiter

SENDING_TAKES, REFUSAL_TAKES, PATIENCE = 0.001, 0.03, 90


class Bucket:
    def __init__(self, rate, size, says_when=True):
        self.rate, self.size, self.says_when = rate, size, says_when
        self.tokens, self.filled = size, 0

    def __call__(self, now):
        """None if the call is taken, and otherwise its Retry-After."""
        self.tokens = min(self.tokens + (now - self.filled) * self.rate, self.size)
        self.filled = now
        if self.tokens < 1:
            return math.ceil((1 - self.tokens) / self.rate) if self.says_when else 0
        self.tokens -= 1
        return None


class EachMinute:
    def __init__(self, rate):
        self.rate, self.size, self.minutes = rate, 60 * rate, {}

    def __call__(self, now):
        taken = self.minutes[now // 60] = self.minutes.get(now // 60, 0) + 1
        return math.ceil(60 - now % 60) if taken > self.size else None


def drive(limit, seconds, latency=0.5, in_flight=256):
    """When calls were taken, and how many were refused."""
    pace, now, under_way, taken, refused = RateLimiter(), 0.0, [], [], 0
    ready = 0
    while now < seconds:
        may_send = max(now + max(pace.wait(now), 0), ready)
        may_send = may_send if len(under_way) < in_flight else math.inf
        if under_way and under_way[0][0] <= may_send:
            now, sent, retry_after = heapq.heappop(under_way)
            pace.answered() if retry_after < 0 else pace.refused(sent, now, retry_after, PATIENCE)
            continue
        pace.sent(now := may_send)
        ready = now + SENDING_TAKES
        if (retry_after := limit(now)) is None:
            taken.append(now)
            heapq.heappush(under_way, (now + latency, now, -1))
        else:
            refused += 1
            heapq.heappush(under_way, (now + REFUSAL_TAKES, now, retry_after))
    return taken, refused


LIMITS = {
    "50 a minute": lambda: Bucket(50 / 60, 50),
    "10 a minute": lambda: Bucket(1 / 6, 10),
    "a minute's burst": lambda: Bucket(20, 1200),
    "a second's burst": lambda: Bucket(20, 20),
    "hardly any burst": lambda: Bucket(50, 5),
    "a fast one": lambda: Bucket(300, 300),
    "no Retry-After": lambda: Bucket(5, 5, says_when=False),
    "slow, with no Retry-After": lambda: Bucket(1 / 2, 5, says_when=False),
    "counted by the minute": lambda: EachMinute(5),
}


@pytest.mark.parametrize("name", LIMITS)
def test_most_of_a_limit_is_used_and_few_calls_are_refused(name):
    limit = LIMITS[name]()
    seconds = max(5000 / limit.rate, 60)
    taken, refused = drive(limit, seconds)
    assert len(taken) >= 0.85 * limit.rate * seconds
    assert refused < 0.05 * (len(taken) + refused)


def test_an_outage_is_not_taken_for_a_limit():
    taken, refused = drive(lambda now: 0 if 10 < now < 70 else None, 90)
    before, after = (sum(start < at < start + 8 for at in taken) for start in (2, 82))
    assert after > 0.85 * before and refused < 400


def test_a_limit_that_is_lifted_is_left_behind():
    bucket = Bucket(10, 10)
    taken, _ = drive(lambda now: bucket(now) if now < 60 else None, 130)
    assert sum(at > 120 for at in taken) > 10 * 10 * bucket.rate


def test_refusals_that_no_pace_avoids_do_not_halt_the_calls():
    chance = random.Random(0)
    taken, _ = drive(lambda now: 0 if chance.random() < 0.1 else None, 600)
    assert sum(at > 500 for at in taken) > 100


def test_nobody_is_held_for_longer_than_their_patience():
    pace = RateLimiter()
    pace.sent(0)
    pace.refused(0, 0, retry_after=PATIENCE + 1, patience=PATIENCE)
    assert pace.wait(0) <= 0


def sizes(window, capacity, calls, seconds=1.0):
    """Of a window that is kept full, at a server that runs `capacity` calls and queues the rest."""
    chance, under_way, seen = random.Random(0), [], []
    for _ in range(calls):
        while len(under_way) < window.size:
            under_way.append(len(under_way) + 1)
        concurrent_calls = under_way.pop(0)
        took = seconds * max(concurrent_calls / capacity, 1) * chance.lognormvariate(0, 0.2)
        window.answered(took, concurrent_calls)
        seen.append(window.size)
    return seen


def test_the_window_opens_as_far_as_a_server_keeps_up():
    assert sizes(AdaptiveConcurrency(16, 256), capacity=1000, calls=300)[-1] == 256
    assert (
        100
        < min(settled := sizes(AdaptiveConcurrency(16, 256), 80, 5000)[2000:])
        <= max(settled)
        < 220
    )
    assert max(sizes(AdaptiveConcurrency(16, 256), capacity=1, calls=5000)) < 48


def test_slower_work_does_not_close_the_window_for_good():
    window = AdaptiveConcurrency(16, 256)
    sizes(window, 1000, 300)
    assert sizes(window, 1000, 1000, seconds=10)[-1] == 256


def test_a_window_that_is_not_used_does_not_grow():
    window = AdaptiveConcurrency(16, 256)
    for _ in range(100):
        window.answered(1, concurrent_calls=1)
    assert window.size == 16
