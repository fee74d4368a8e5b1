"""A strategy of your own: `burnish run --strategy best_of_three.py:search ...`"""

from burnish import Brief, Search

ANGLES = ["Mend the commonest mistake.", "Make it shorter.", "Try something quite different."]


async def search(search: Search) -> None:
    for _ in search.rounds():
        parent = search.kept
        scores = await search.evaluate(parent)
        best = scores.mean or 0
        for angle in ANGLES:
            if child := await search.edit(parent, scores, Brief(angle)):
                score = (await search.evaluate(child)).mean or 0
                reason = f"it scored {score:.0%}, and the best so far {best:.0%}"
                if search.decide(child, "the contest", score > best, reason, score=score):
                    search.keep(child)
                    best = score
