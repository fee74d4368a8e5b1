"""gepa's own search, on the same tasks, attempts and evolver. It needs `pip install gepa`."""

from itertools import count
from typing import Any

from burnish.core.candidates import Candidate
from testkit.arena.simulated import SimulatedSearch


class Quiet:
    def log(self, message: str) -> None:
        pass


async def gepa(search: SimulatedSearch, minibatch: int = 3) -> None:
    import gepa

    numbers = count()  # it does not cache, so each evaluation is of new attempts

    def candidate_of(parts: dict[str, str]) -> Candidate:
        return Candidate(parts["skill"], {})

    class Adapter:
        def evaluate(self, batch: list[Any], candidate: Any, capture_traces: bool = False) -> Any:
            number = next(numbers)
            trials = search.score(candidate_of(candidate), batch, range(number, number + 1)).trials
            clues = [trial.attempt.output for trial in trials if trial.attempt]
            scores = [trial.grade.score for trial in trials if trial.grade]
            return gepa.EvaluationBatch(clues, scores, clues if capture_traces else None)

        def make_reflective_dataset(self, candidate: Any, batch: Any, parts: Any) -> Any:
            return {"skill": [{"clue": clue} for clue in batch.trajectories]}

        def propose_new_texts(self, candidate: Any, dataset: Any, parts: Any) -> dict[str, str]:
            clues = [row["clue"] for row in dataset["skill"]]
            return {"skill": search.edit_from(candidate_of(candidate), clues).id}

    def is_spent(state: Any) -> bool:
        has_room = search.allowance() >= 2 * minibatch + len(search.tasks)
        return not has_room or search.evolver.edits >= search.most_rounds

    result = gepa.optimize(
        {"skill": search.start.id},
        search.tasks,
        adapter=Adapter(),
        reflection_minibatch_size=minibatch,
        stop_callbacks=is_spent,
        logger=Quiet(),
        seed=search.random("gepa").randrange(2**31),
    )
    search.keep(candidate_of(result.best_candidate))
