"""Shortlist intents from labelled.csv, show the model examples of them, and count its vote."""

import json
import os
import re
import sys
import time
from pathlib import Path
from urllib.request import Request, urlopen

from ranker import Ranker

VOTE = 0.04  # added to the ranker's score for the label that the model names
CHOICES = 3
BUDGET = 220  # estimated tokens for the examples and the message


def solve(input: str, skills: Path) -> str:
    started = time.process_time()
    ranked, near = Ranker().rank(input)
    spent = time.process_time() - started
    scores = dict(ranked[:CHOICES])
    contenders = [x for n, x in enumerate(scores) if n < 2 or scores[x] >= ranked[0][1] - VOTE]
    reply = ask(prompt(input, contenders, near, skills))
    vote = read_vote(reply, scores)
    print(
        json.dumps({"scores": scores, "reply": reply, "vote": vote, "seconds": spent}),
        file=sys.stderr,
    )
    if vote:
        scores[vote] += VOTE
    return max(scores, key=scores.get)


def plain(text: str) -> str:
    return " ".join(re.findall(r"[a-z]+", text.lower()))


def tokens(text: str) -> int:
    return 5 + len(re.findall(r"\w{1,8}|[^\w\s]", text))  # 5 for the chat template


def prompt(
    message: str, labels: list[str], near: list[tuple[str, str]], skills: Path
) -> list[dict]:
    message = message[:400]
    left, shots = BUDGET - tokens(message), []
    examples = [[row for row in near if row[1] == label] for label in labels]
    for depth in range(3):
        for rows in examples:
            for text, label in rows[depth : depth + 1]:
                if (cost := tokens(text[:160]) + tokens(plain(label))) <= left:
                    left -= cost
                    shots.append((text[:160], plain(label)))
    skill = (skills / "name-intent" / "SKILL.md").read_text(encoding="utf-8")
    messages = [{"role": "system", "content": skill.split("---", 2)[2].strip()}]
    for text, label in reversed(shots):  # the best example goes last
        messages += [{"role": "user", "content": text}, {"role": "assistant", "content": label}]
    return [*messages, {"role": "user", "content": message}]


def read_vote(reply: str, labels) -> str | None:
    named = [label for label in labels if plain(reply).startswith(plain(label))]
    return max(named, key=len, default=None)


def ask(messages: list[dict]) -> str:
    body = {
        "model": os.environ["BURNISH_MODEL"],
        "messages": messages,
        "temperature": 0,
        "max_tokens": 12,
    }
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    with urlopen(
        Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    ) as answer:
        return json.load(answer)["choices"][0]["message"]["content"] or ""
