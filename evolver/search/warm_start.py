"""--warm-start: an earlier run's candidates and lessons, and nothing that its test showed."""

from pathlib import Path

from burnish.adapters.tables.tasks import origins
from burnish.core.candidates import Candidate, short
from burnish.core.errors import BadInput
from burnish.core.records import Record
from burnish.core.run_folder import RunFolder, read_folder
from burnish.core.text import normalize, one_line, percent
from burnish.core.tree import Tree, inside, text_file, under
from burnish.evolver.context.context import Job
from burnish.evolver.context.journal import EditRecord, Journal
from burnish.evolver.context.manifest import require_manifest

KEY = "warm-start"


class Inheritance(Record):
    source: Path
    candidate: str
    lessons: str  # a tree, for the evolver's history/
    seen: list[str]  # the inputs that the earlier search, or its own forerunner, could see


def warm_start(job: Job) -> tuple[Candidate, Tree]:
    """Where the search begins. The test still compares with the user's own start."""
    if not (path := job.settings.warm_start):
        return job.start, {}
    journal, repository = job.journal, job.folder.repository
    inherited = journal.get(KEY, Inheritance) or _inherit(job, path)
    # Until the first attempt, a resume may change the split or the flag.
    if inherited.source != path:
        raise BadInput(f"This run starts from {inherited.source}. For another, give a new --out.")
    seen = set(inherited.seen)
    if spoiled := [task for task in job.inputs.split("test") if normalize(task.input) in seen]:
        raise BadInput(
            f"--warm-start {path} has learned from tasks that this run would test on: "
            f"{origins(spoiled)}. Use the same --seed and split as it did."
        )
    journal.add(KEY, inherited)
    root = repository.load(inherited.candidate)
    repository.commit(root, job.start, "The warm start")
    return root, under("history/earlier-run", repository.load(inherited.lessons).files)


def _inherit(job: Job, path: Path) -> Inheritance:
    with read_folder(path) as earlier:
        binding, journal = require_manifest(earlier), Journal(earlier.ledger)
        if binding.kind != "run":
            raise BadInput(f"--warm-start {path} has no candidates. Name a run's folder.")
        forerunner, searched = journal.get(KEY, Inheritance), set(binding.searched)
        seen = {normalize(task.input) for task in binding.given if task.id in searched}
        seen |= set(forerunner.seen if forerunner else ())
        for reason in journal.remarks("unsealed") + binding.unsealed:
            job.journal.remark("unsealed", f"in the run that this one starts from, {reason}")
        # The search's choice, and not `best/`, which the verdict picked.
        final = journal.choice.final if journal.choice else journal.kept or binding.start
        keep = job.folder.repository.keep
        return Inheritance(
            source=path,
            candidate=keep(earlier.repository.load(final).files),
            lessons=keep(_lessons(earlier, journal)),
            seen=sorted(seen),
        )


def _lessons(earlier: RunFolder, journal: Journal) -> Tree:
    files: Tree = {}
    log = []
    for made in journal.rounds():
        if made.candidate:
            files |= under(short(made.candidate), earlier.repository.load(made.candidate).files)
            log.append(
                f"- {short(made.parent)}, which scored {percent(made.train_score)}, was edited "
                f"into {short(made.candidate)}: {one_line(made.explanation, 600)}"
            )
    log += [f"- {decision}" for decision in journal.decisions()]
    for handover in journal.all_under("handovers/", EditRecord):
        files |= under("notes", inside("notes", earlier.repository.load(handover.files).files))
    return files | {"log.md": text_file("\n".join(log) + "\n")}
