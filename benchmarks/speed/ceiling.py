"""`eval` beside a bare SDK loop on aiohttp: 100 ms a call, 64 in flight, taking turns."""

import argparse
import asyncio
from statistics import median

import openai

from benchmarks.speed.rig import burnish, note, per_second, project, row, serving, tasks_of

TASKS, IN_FLIGHT, TURNS = 2000, 64, 3


async def bare_loop(url: str, inputs: list[str]) -> None:
    http = openai.DefaultAioHttpClient()
    async with openai.AsyncOpenAI(api_key="none", base_url=url, http_client=http) as client:

        async def work() -> None:
            while inputs:
                system = {"role": "system", "content": "Name the label's colour."}
                messages = [system, {"role": "user", "content": inputs.pop()}]
                await client.chat.completions.create(model="solver", messages=messages)

        await asyncio.gather(*(work() for _ in range(IN_FLIGHT)))


def main() -> None:
    tasks, bare, ours = tasks_of(train=TASKS), [], []
    with project(tasks) as folder, serving() as server:
        for _ in range(TURNS):
            asyncio.run(bare_loop(server.url, [task["input"] for task in tasks]))
            bare.append(per_second(server.take_calls()))
            assert burnish("eval", folder, server.url, concurrency=IN_FLIGHT)["attempts"] == TASKS
            ours.append(per_second(server.take_calls()))
            note(f"bare loop {bare[-1]:.0f}/s, eval {ours[-1]:.0f}/s")
    ratio = median(ours) / median(bare)
    measured = f"{ratio:.0%} ({median(ours):.0f} and {median(bare):.0f} calls/s)"
    row("`eval` beside a bare SDK loop", "80%", measured, ratio >= 0.8)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.parse_args()
    main()
