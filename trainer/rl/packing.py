"""Replies laid out as a prefix tree, so that what their prompts share is computed once.

A rollout's turns extend one another and become one path. A group's rollouts branch from one prompt.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor

from burnish.models.local.decoding import Tokens, agreement


class Sample(NamedTuple):
    """One reply, after exactly the prompt that drew it. Only `reply` carries loss."""

    prompt: Tokens
    reply: Tokens
    weight: float = 1  # of each token's negative log-likelihood

    @property
    def tokens(self) -> Tokens:
        return self.prompt + self.reply


class Target(NamedTuple):
    after: int  # the node whose logits predict it
    token: int
    weight: float


@dataclass
class Pack:
    """A tree's nodes, depth first."""

    tokens: Tokens = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)  # of each node's subtree
    targets: list[Target] = field(default_factory=list)
    path: list[int] = field(default_factory=list)  # the nodes of the last sample

    @property
    def is_one_path(self) -> bool:
        return len(self.path) == len(self.tokens)

    def shares(self, sample: Sample) -> int:
        return agreement([[self.tokens[node] for node in self.path], sample.tokens])

    def add(self, sample: Sample) -> None:
        shared, start = self.shares(sample), len(self.tokens)
        self.tokens += sample.tokens[shared:]
        self.depths += range(shared, len(sample.tokens))
        self.path = [*self.path[:shared], *range(start, len(self.tokens))]
        self.ends += [0] * (len(self.tokens) - start)
        for node in self.path:
            self.ends[node] = len(self.tokens)
        before = self.path[len(sample.prompt) - 1 : -1]
        self.targets += [
            Target(node, token, sample.weight)
            for node, token in zip(before, sample.reply, strict=True)
        ]

    def visible(self, device: torch.device) -> Tensor:
        """[1, 1, nodes, nodes]: each node attends to itself and its ancestors."""
        nodes = torch.arange(len(self.tokens), device=device)
        ends = torch.tensor(self.ends, device=device)
        return ((nodes <= nodes[:, None]) & (nodes[:, None] < ends))[None, None]


def pack(samples: Iterable[Sample], branch_up_to: int) -> list[Pack]:
    """A tree grows to `branch_up_to` nodes. A single path is never split, however long."""
    packs: list[Pack] = []
    for sample in sorted(samples, key=lambda sample: sample.tokens):
        if not (packs and _fits(packs[-1], sample, branch_up_to)):
            packs.append(Pack())
        packs[-1].add(sample)
    return packs


def _fits(tree: Pack, sample: Sample, branch_up_to: int) -> bool:
    shared = tree.shares(sample)
    if tree.is_one_path and shared == len(tree.tokens):
        return True
    # Attention is quadratic, so a branch that shares little is cheaper by itself.
    rest = len(sample.tokens) - shared
    return shared >= rest and len(tree.tokens) + rest <= branch_up_to
