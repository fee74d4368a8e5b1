"""EvoSkill v2: attempt every training task, let the evolver rewrite the skills, keep the result.

Nothing is chosen by a training score, since choosing among noisy scores credits noise. The last
candidate goes to the test.
"""

from burnish.evolver.search import Search


async def evoskill(search: Search) -> None:
    for number in search.rounds():
        scores = await search.evaluate(number, search.kept)
        search.kept = await search.edit(number, search.kept, scores) or search.kept
