"""One round's exchange with the evolver: its brief, its trials, and a second try if need be."""

from burnish.core.candidates import Candidate, short
from burnish.core.records import Edit, Record
from burnish.core.scores import Scores
from burnish.core.settings import PROGRAMS
from burnish.core.skill import skills_in
from burnish.core.text import one_line
from burnish.core.tree import inside
from burnish.evolver.admission import in_full, problems_with
from burnish.evolver.editors.base import Assignment, Editor
from burnish.evolver.evaluation import Evaluator
from burnish.evolver.evidence import headline
from burnish.evolver.job import Job
from burnish.evolver.journal import AFTER_TRIAL, TRIES, edit_key
from burnish.evolver.trials import REQUEST, Trials
from burnish.evolver.workspace import Workspace
from burnish.skills import prompt


class Handover(Record):
    """What the evolver left at the end of a turn."""

    files: str
    explanation: str


async def take_turn(job: Job, editor: Editor, assignment: Assignment) -> str:
    """Leaves the workspace as the editor did, now or before a resume. Returns what it said."""
    key, repository = f"{assignment.step}/handover", job.folder.repository
    if not (handover := job.journal.get(key, Handover)):
        job.observer.begin(f"{job.title(assignment.round)}: the {job.agent} is at work")
        job.journal.remark("unsealed", editor.unsealed)
        job.journal.remark("unmetered", editor.unmetered)
        files, explanation = await editor.edit(assignment)
        handover = job.journal.add(
            key, Handover(files=repository.keep(files), explanation=explanation)
        )
    assignment.workspace.writable = repository.load(handover.files).files
    return handover.explanation


class Editing:
    def __init__(self, job: Job, evaluator: Evaluator, editor: Editor) -> None:
        self._job = job
        self._evaluator = evaluator
        self._editor = editor
        self._repository = job.folder.repository
        self._workspace = Workspace(
            job.folder.workspace,
            job.start,
            job.inputs.reference,
            full_feedback=job.settings.feedback == "full",
            load=job.workplace.load,
            held_out=[task for task in job.inputs.tasks if task.split != "train"],
        )

    async def edit(self, number: int, parent: Candidate, scores: Scores) -> Candidate | None:
        workspace = self._workspace
        shown = workspace.shown(scores)
        workspace.begin_round(number, parent, shown)
        trials = Trials(self._job, self._evaluator, workspace, number, parent)
        brief = self._brief(number, parent, shown)
        for attempt in TRIES if self._editor.can_try_again else TRIES[:1]:
            key = step = edit_key(number, attempt)
            while True:
                assignment = Assignment(step, number, brief, parent, shown, workspace)
                said = await take_turn(self._job, self._editor, assignment)
                request = workspace.writable.pop(REQUEST, None)
                if request is None or not trials.attempts_left:
                    break
                brief = await trials.run(request.data)
                step = f"{key}{AFTER_TRIAL}{trials.made}"
            edit = self._job.journal.get(key, Edit) or await self._judge(key, number, parent, said)
            if edit.candidate:
                child = self._repository.load(edit.candidate)
                workspace.end_round(number, parent, child, edit.explanation)
                return child
            brief = prompt("sent-back", number=number, problems=edit.problems)
        return None

    async def _judge(self, key: str, number: int, parent: Candidate, explanation: str) -> Edit:
        job, title, files = self._job, self._job.title(number), self._workspace.writable
        child = self._repository.save(inside("candidate", files))
        train = job.inputs.split("train")
        problems = await problems_with(child, parent, self._evaluator.solver, train)
        if not problems:
            self._repository.commit(child, parent, f"{title}\n\n{explanation}\n")
        edit = Edit(
            parent=parent.id,
            candidate=None if problems else child.id,
            problems=problems,
            explanation=explanation,
        )
        job.journal.add(key, edit)
        self._workspace.write()
        outcome = f"candidate {short(child.id)}."
        if problems:
            outcome = (
                "no change." if child == parent else f"sent back. {one_line(problems[0], 200)}"
            )
        job.observer.say(f"{title}: {outcome} {one_line(explanation, 120)}".rstrip())
        return edit

    def _brief(self, number: int, parent: Candidate, scores: Scores) -> str:
        settings = self._job.settings
        usual = "agent" if settings.solver in PROGRAMS else settings.solver
        kind = self._evaluator.solver.kind or usual
        solver = prompt(
            f"{'trigger' if settings.trigger else kind}-solver",
            model=settings.roles.solver.public_name,
            max_tokens=settings.roles.solver.token_limit,
            other_models=[role.public_name for role in settings.other_models],
            has_user=self._evaluator.solver.cast.user is not None,
            settings=settings,
        )
        return prompt(
            "brief",
            number=number,
            has_skill=bool(skills_in(parent.files)),
            has_files=any(scored.task.files for scored in scores.tasks),
            solver=solver,
            editable=in_full(settings.editable, settings),
            frozen=in_full(settings.frozen, settings),
            headline=headline(scores),
            settings=settings,
        )
