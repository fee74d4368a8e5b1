"""A scripted model on loopback, which speaks Chat Completions. It ends with its standard input.

The model's name says whom to play: the solver, or the evolver of Burnish, gepa or skillopt.
Each evolver adds a rule to the skill, and each rule makes the solver right a little more often.
"""

import asyncio
import itertools
import json
import math
import random
import re
import socket
import sys
import time
import zlib
from dataclasses import dataclass, field

from aiohttp import web

SKILL_PATH = "candidate/skills/colours/SKILL.md"
REFUSAL_TAKES = 0.02  # seconds, in which a client sends more
NOISE = 0.2  # the standard deviation of the logarithm of one task's durations

rules = (f"Rule {number}: read the label." for number in itertools.count(1))


def solve(system: str, task: str) -> str:
    odds = min(0.4 + 0.03 * system.count("Rule "), 0.9)
    is_right = zlib.crc32((system + task).encode()) / 2**32 < odds
    return re.search(r"has a (\w+) label", task)[1] if is_right else "none"


def message_for(body: dict) -> dict:
    first, last = (body["messages"][at] for at in (0, -1))
    if body["model"] == "solver":
        return {"content": solve(first["content"], last["content"])}
    if body["model"] == "gepa":
        skill = last["content"].split("```")[1]
        return {"content": f"```{skill}{next(rules)}\n```"}
    if body["model"] == "skillopt":  # one object with the keys that each of its steps reads
        patch = {"reasoning": "", "edits": [{"op": "append", "content": next(rules)}]}
        guidance = dict.fromkeys(["slow_update_content", "meta_skill_content"], "Take care.")
        return {"content": json.dumps(patch | guidance | {"patch": patch, "batch_size": 1})}
    if last["role"] == "tool" or not body.get("tools"):
        return {"content": "Added a rule."}
    arguments = json.dumps({"command": f"echo '{next(rules)}' >> {SKILL_PATH}"})
    call = {"id": "1", "type": "function", "function": {"name": "bash", "arguments": arguments}}
    return {"content": None, "tool_calls": [call]}


@dataclass
class Model:
    latency: float = 0.1  # unless the task says "takes N s"
    rate: float = 0  # calls a second, from a token bucket
    burst: float = 0  # the bucket's size
    calls: list = field(default_factory=list)

    def __post_init__(self) -> None:
        self._tokens, self._filled = self.burst, time.time()
        self._random = random.Random(0)

    async def answer(self, request: web.BaseRequest) -> web.Response:
        if request.path.endswith("/count"):
            return web.json_response(len(self.calls))
        if request.path.endswith("/calls"):
            calls, self.calls = self.calls, []
            return web.json_response(calls)
        began, body = time.time(), await request.json()
        if wait := self._wait_for_a_token(began):
            await asyncio.sleep(REFUSAL_TAKES)
            self.calls.append((body["model"], began, time.time(), True))
            error = {"error": {"message": "Rate limit reached."}}
            return web.json_response(error, status=429, headers={"retry-after": str(wait)})
        await asyncio.sleep(self._duration(body))
        self.calls.append((body["model"], began, time.time(), False))
        choice = {"index": 0, "message": {"role": "assistant"} | message_for(body)}
        tokens = request.content_length // 4
        return web.json_response(
            {
                "id": "scripted",
                "object": "chat.completion",
                "created": 0,
                "model": body["model"],
                "choices": [choice | {"finish_reason": "stop"}],
                "usage": {
                    "prompt_tokens": tokens,
                    "completion_tokens": 1,
                    "total_tokens": tokens + 1,
                },
            }
        )

    def _wait_for_a_token(self, now: float) -> int:
        """In whole seconds, as the header has them."""
        if not self.rate:
            return 0
        self._tokens = min(self._tokens + (now - self._filled) * self.rate, self.burst)
        self._filled = now
        if self._tokens < 1:
            return math.ceil((1 - self._tokens) / self.rate)
        self._tokens -= 1
        return 0

    def _duration(self, body: dict) -> float:
        said = body["model"] == "solver" and re.search(
            r"takes ([\d.]+) s", body["messages"][-1]["content"]
        )
        return float(said[1]) * self._random.lognormvariate(0, NOISE) if said else self.latency


async def serve(model: Model) -> None:
    runner = web.ServerRunner(web.Server(model.answer, access_log=None))
    await runner.setup()
    listener = socket.create_server(("127.0.0.1", 0))
    await web.SockSite(runner, listener, backlog=1024).start()
    print(listener.getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(serve(Model(**json.loads(sys.argv[1]))))
