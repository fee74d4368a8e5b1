"""Retrying a call, on a simulated clock."""

import asyncio
from types import SimpleNamespace

import pytest

from burnish.core import retry
from burnish.models.base import Throttled


def test_a_refused_call_is_not_given_up_while_others_are_served(monkeypatch):
    async def sleep(seconds):
        clock[0] += seconds

    async def refused_for_ten_minutes():
        refusal = Throttled("busy", retry_after=40)
        refusal.served_at = min(clock[0], served_until)
        if clock[0] < 600:
            raise refusal

    monkeypatch.setattr(retry, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    monkeypatch.setattr(retry, "asyncio", SimpleNamespace(sleep=sleep))
    clock, served_until = [1], 600
    asyncio.run(retry.with_retries(refused_for_ten_minutes, 90))
    clock, served_until = [1], 300
    with pytest.raises(Throttled):
        asyncio.run(retry.with_retries(refused_for_ten_minutes, 90))
