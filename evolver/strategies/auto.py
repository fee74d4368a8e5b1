"""Burnish's own: keep every edit, unless there is real evidence that it did harm."""

from burnish.evolver.search import USUAL, Brief, Search
from burnish.evolver.strategies.measures import differences, z_score
from burnish.skills import prompt


async def auto(search: Search) -> None:
    scores, brief = await search.evaluate(search.kept, repeats=1), USUAL
    for _ in search.rounds():
        if child := await search.edit(search.kept, scores, brief):
            after = await search.evaluate(child, repeats=1)
            z = z_score(differences(scores, after))
            reason = f"z = {z:.2f} against its parent"
            if search.decide(child, "the harm check", z > -1, reason, z=z):
                search.keep(child)
                scores, brief = after, USUAL
            else:
                text = prompt("strategies/auto-rolled-back", reason=reason)
                brief = Brief(text, traces={"undone": after})
