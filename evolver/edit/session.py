"""One exchange with the evolver: its brief, its trials, and another try if need be."""

from dataclasses import replace

from burnish.core.candidates import Candidate, short
from burnish.core.records import Edit
from burnish.core.scores import Scores
from burnish.core.text import one_line
from burnish.core.tree import File, Tree, inside
from burnish.evolver.audit.audit import Audit
from burnish.evolver.context.context import Job
from burnish.evolver.context.journal import AFTER_TRIAL, EditRecord, Exchange, edit_key
from burnish.evolver.edit.answers import ANSWER, read_answer
from burnish.evolver.edit.briefs import Briefs, Seen
from burnish.evolver.edit.editors.base import Editor, EditRequest
from burnish.evolver.edit.trials import REQUEST, Trials
from burnish.evolver.edit.validation import problems_with
from burnish.evolver.edit.workspace import Workspace
from burnish.evolver.evaluate.evaluator import Evaluator
from burnish.evolver.strategies.interface import Answer, Brief
from burnish.skills import prompt


async def take_turn(job: Job, editor: Editor, assignment: EditRequest) -> str:
    """Leaves the workspace as the editor did, now or before a resume. Returns what it said."""
    key, repository = f"handovers/{assignment.step}", job.folder.repository
    if not (handover := job.journal.get(key, EditRecord)):
        job.observer.begin(f"{job.title(assignment.round)}: the {assignment.agent} is at work")
        job.journal.remark("unsealed", editor.unsealed)
        job.journal.remark("unmetered", editor.unmetered)
        files, explanation = await editor.edit(assignment)
        handover = job.journal.add(
            key, EditRecord(files=repository.keep(files), explanation=explanation)
        )
    assignment.workspace.writable = repository.load(handover.files).files
    return handover.explanation


class EditSession:
    def __init__(
        self, job: Job, evaluator: Evaluator, audit: Audit, editor: Editor, lessons: Tree
    ) -> None:
        self.workspace = Workspace(
            job.folder.workspace,
            job.start,
            job.inputs.reference,
            full_feedback=job.settings.feedback == "full",
            load=job.runtime.load,
            held_out=[task for task in job.inputs.tasks if task.split != "train"],
        )
        self.workspace.read_only |= lessons
        self.last_answer = ""
        self._job = job
        self._evaluator = evaluator
        self._audit = audit
        self._editor = editor
        self._briefs = Briefs(job.settings, evaluator.solver)
        self._repository = job.folder.repository

    async def edit(
        self,
        exchange: Exchange,
        parent: Candidate,
        scores: Scores,
        brief: Brief,
        draft: Tree | None = None,
        tries: int = 2,
    ) -> tuple[Candidate | None, str]:
        """The new candidate, and what the evolver said of it."""
        workspace, tries = self.workspace, tries if self._editor.can_answer else 1
        first = self._begin(exchange, parent, scores, brief, draft)
        trials = Trials(self._job, self._evaluator, self._audit, workspace, exchange, parent)
        text, said = first.brief, ""
        for attempt in range(1, tries + 1):
            key = step = edit_key(exchange.label, attempt)
            while True:
                said = await self._turn(
                    replace(first, step=step, brief=text, goes_on=step != first.step)
                )
                request = workspace.writable.pop(REQUEST, None)
                if request is None or not trials.attempts_left:
                    break
                text = await trials.run(request.data)
                step = f"{key}{AFTER_TRIAL}{trials.made}"
            files = inside("candidate", workspace.writable)
            edit = await self.judge(exchange, attempt, parent, files, said)
            if edit.candidate:
                return self._repository.load(edit.candidate), said
            text = prompt("sent-back", number=exchange.label, problems=edit.problems)
        return None, said

    async def ask(
        self, kind: type[Answer], exchange: Exchange, about: Candidate, scores: Scores, brief: Brief
    ) -> Answer | None:
        assignment = self._begin(exchange, about, scores, replace(brief, declares=kind), None)
        for attempt in (1, 2):
            await self._turn(replace(assignment, step=f"round-{exchange.label}/answer-{attempt}"))
            try:
                return read_answer(kind, self.last_answer)
            except ValueError as problem:
                again = prompt("bad-answer", problem=problem, in_reply=brief.single_call)
                assignment = replace(assignment, brief=again, goes_on=True)
        self._job.warn(f"The {brief.role} did not always answer in the form that was asked for.")
        return None

    async def judge(
        self, exchange: Exchange, attempt: int, parent: Candidate, files: Tree, explanation: str
    ) -> Edit:
        """Try 0 is a draft that code made."""
        key = edit_key(exchange.label, attempt)
        edit = self._job.journal.get(key, Edit)
        if not edit:
            edit = self._job.journal.add(
                key, await self._check(exchange, parent, files, explanation)
            )
            self.workspace.write()
            self._announce(exchange, edit, is_same=files == parent.files)
        if edit.candidate:
            child = self._repository.load(edit.candidate)
            self.workspace.add_candidate(exchange.label, parent, child, edit.explanation)
        return edit

    def _begin(
        self,
        exchange: Exchange,
        parent: Candidate,
        scores: Scores,
        brief: Brief,
        draft: Tree | None,
    ) -> EditRequest:
        workspace, is_edit = self.workspace, exchange.kind == "edit"
        shown = workspace.shown(scores)
        workspace.hand_over(draft or parent.files, with_notes=not brief.alone)
        folder = workspace.add_evidence(exchange.label, parent, shown)
        extras = workspace.add_extras(exchange.label, brief.traces, brief.donor)
        summary = f"{folder}/summary.md"
        seen = Seen(folder, extras, parent.files | {summary: workspace.read_only[summary]})
        self.last_answer = ""
        return EditRequest(
            step=edit_key(exchange.label, 1),
            round=exchange.round,
            brief=self._briefs.opening(exchange, parent, shown, brief, seen),
            parent=parent,
            scores=shown,
            workspace=workspace,
            agent="reviewer" if brief.alone and not is_edit else self._job.agent,
            conversation=exchange.conversation,
            order=brief,
            is_question=not is_edit,
        )

    async def _turn(self, assignment: EditRequest) -> str:
        said = await take_turn(self._job, self._editor, assignment)
        left = self.workspace.writable.pop(ANSWER, File(b"")).data.decode(errors="replace")
        earlier = "" if assignment.is_question else self.last_answer  # an edit states it once
        self.last_answer = f"{earlier}\n{left or said}"
        return said

    async def _check(self, exchange: Exchange, parent: Candidate, files: Tree, said: str) -> Edit:
        job, child = self._job, self._repository.save(files)
        train = job.inputs.split("train")
        problems = await problems_with(child, parent, self._evaluator.solver, train)
        if not problems:
            others = [self._repository.load(exchange.other)] if exchange.other else []
            message = f"{job.title(exchange.round)}\n\n{said}\n"
            self._repository.commit(child, parent, message, *others)
        made = None if problems else child.id
        return Edit(parent=parent.id, candidate=made, problems=problems, explanation=said)

    def _announce(self, exchange: Exchange, edit: Edit, is_same: bool) -> None:
        outcome = f"candidate {short(edit.candidate or '')}."
        if edit.problems:
            outcome = "no change." if is_same else f"sent back. {one_line(edit.problems[0], 200)}"
        title = self._job.title(exchange.round)
        self._job.observer.say(f"{title}: {outcome} {one_line(edit.explanation, 120)}".rstrip())
