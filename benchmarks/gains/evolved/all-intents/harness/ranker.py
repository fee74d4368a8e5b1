"""Rank intents by kernel ridge regression over the message's nearest labelled messages."""

import csv
import re
from collections import Counter
from functools import cache
from itertools import chain
from math import log, sqrt
from operator import mul
from pathlib import Path

from lexicon import CONCEPTS

SHORTLIST, NEIGHBOURS, RIDGE = 350, 70, 0.1
MIX = {"word": 0.25, "pair": 0.2, "gram": 0.25, "concept": 0.3}
PATTERNS = {name: re.compile(rf" (?:{p}) ") for name, p in CONCEPTS.items()}
TOKEN = re.compile(r"[a-z]+|[0-9]+")
NEGATION = re.compile(r" (do|does|did|is|was|were|are|has|have|had|would|could|should)nt(?= )")
TOP_UP = re.compile(r" (?:top|pop)(?:ped|ping|s)? ?(?:it )?(?:up|off)s?(?= )")


def normalise(text):
    text = " " + " ".join(TOKEN.findall(text.lower().replace("'", "").replace("’", ""))) + " "
    text = text.replace(" cant ", " can not ").replace(" cannot ", " can not ")
    return TOP_UP.sub(" topup", NEGATION.sub(r" \1 not", text.replace(" wont ", " will not ")))


@cache
def stem(word):
    return re.sub(r"(?<=...)(?:ing|ed|es|e|s)$", "", word)[:6]


@cache
def grams(word):
    return {f" {word} "[i : i + 4] for i in range(len(word))}


def pairs(stems):
    return set(zip(["^", *stems], [*stems, "$"], strict=False))


def concepts(text):
    return {name for name, pattern in PATTERNS.items() if pattern.search(text)}


def dot(a, b):
    shared = a.keys() & b.keys()
    return sum(map(mul, map(a.get, shared), map(b.get, shared)))


def kernel(a, b):
    similarity = dot(a, b)
    return 0.2 * similarity + 0.8 * similarity**2


def solve_symmetric(lower, target):
    """Cholesky solve; `lower` holds the rows of the lower triangle."""
    factor, x = [], []
    for row, value in zip(lower, target, strict=False):
        new = []
        for earlier, entry in zip(factor, row, strict=False):
            new.append((entry - sum(map(mul, new, earlier))) / earlier[-1])
        new.append(sqrt(row[-1] - sum(map(mul, new, new))))
        factor.append(new)
        x.append((value - sum(map(mul, new, x))) / new[-1])
    for i in reversed(range(len(x))):
        x[i] = (x[i] - sum(factor[j][i] * x[j] for j in range(i + 1, len(x)))) / factor[i][i]
    return x


class Ranker:
    def __init__(self):
        with Path(__file__).with_name("labelled.csv").open(encoding="utf-8", newline="") as file:
            self.rows = [tuple(row) for row in csv.reader(file)][1:]
        self.rows += [(x.replace("_", " "), x) for x in sorted({x for _, x in self.rows})]
        self.texts = [normalise(text) for text, _ in self.rows]
        stems = [list(map(stem, text.split())) for text in self.texts]
        self.words = list(map(set, stems))
        gram_counts = Counter()
        for word, count in Counter("".join(self.texts).split()).items():
            for gram in grams(word):
                gram_counts[gram] += count
        sample = Counter(chain.from_iterable(map(concepts, self.texts[::3])))
        self.counts = {
            "word": Counter(chain.from_iterable(self.words)),
            "pair": Counter(chain.from_iterable(map(pairs, stems))),
            "gram": gram_counts,
            "concept": Counter({name: 3 * (sample[name] + 1) for name in PATTERNS}),
        }
        self.weight = {word: self.idf("word", word) ** 2 for word in self.counts["word"]}
        self.lengths = [sqrt(sum(map(self.weight.get, words))) for words in self.words]

    def idf(self, kind, feature):
        return log(len(self.rows) / (self.counts[kind].get(feature, 0) + 1)) + 1

    def vector(self, text):
        stems = list(map(stem, text.split()))
        features = {
            "word": set(stems),
            "pair": pairs(stems),
            "gram": set().union(*map(grams, text.split())),
            "concept": concepts(text),
        }
        vector = {}
        for kind, found in features.items():
            weights = {f"{kind}:{f}": self.idf(kind, f) for f in found}
            squared = sum(w * w for w in weights.values()) + (15 if kind == "concept" else 1e-9)
            scale = sqrt(MIX[kind] / squared)
            vector.update((key, w * scale) for key, w in weights.items())
        return vector

    def rank(self, message, leave_out=None):
        """Returns (label, score) pairs, best first, and (text, label) rows, nearest first."""
        text = normalise(message)
        query, words = self.vector(text), set(map(stem, text.split()))
        length = sqrt(sum(self.idf("word", w) ** 2 for w in words)) or 1
        rough = [
            sum(map(self.weight.get, words & other)) / (length * other_length)
            for other, other_length in zip(self.words, self.lengths, strict=False)
        ]
        found = sorted(concepts(text))
        for name in found:
            for i, hit in enumerate(map(PATTERNS[name].search, self.texts)):
                if hit:
                    rough[i] += 0.4 * query[f"concept:{name}"] / (1 + self.lengths[i] / 40)
        order = sorted((i for i in range(len(rough)) if i != leave_out), key=lambda i: -rough[i])
        vectors = {i: self.vector(self.texts[i]) for i in order[:SHORTLIST]}
        similarity = {i: kernel(query, vector) for i, vector in vectors.items()}
        near = sorted(similarity, key=similarity.get, reverse=True)[:NEIGHBOURS]
        lower = [
            [kernel(vectors[i], vectors[j]) + RIDGE * (i == j) for j in near[: n + 1]]
            for n, i in enumerate(near)
        ]
        scores = Counter()
        for i, weight in zip(
            near, solve_symmetric(lower, [similarity[i] for i in near]), strict=False
        ):
            scores[self.rows[i][1]] += weight
        return scores.most_common(), [self.rows[i] for i in near]
