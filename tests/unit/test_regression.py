"""The decisions of `verify`, in a simulation."""

import asyncio
import random
from statistics import fmean

import pytest

from burnish.evolver.studies import regression
from testkit import study_simulation as simulation


def test_in_simulation_a_contract_does_not_record_the_luck_that_chose_its_tasks():
    tasks = simulation.make_tasks(count=1000)
    buy = simulation.Chance(random.Random(0), lambda _: [0.5] * 1000)
    promises = asyncio.run(regression.record_promises(buy, simulation.save({}), tasks, 3))
    assert fmean(p.passed / p.attempts for p in promises.values()) == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("solver", ["every task 65%", "most sure or hopeless"])
def test_in_simulation_noise_passes_and_fifteen_points_do_not(solver):
    def failing(change, runs):
        return asyncio.run(simulation.verify_rates(simulation.SOLVERS[solver], change, runs))[0]

    assert failing(list, 150) <= 0.05
    assert failing(simulation.spread, 50) >= 0.9
