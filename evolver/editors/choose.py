"""From the `--evolver` and `--sandbox` values to an editor."""

from burnish.agents.agent import Agent
from burnish.agents.conversation import Conversation
from burnish.agents.toolboxes import Bash, FileTools, Toolbox
from burnish.core.errors import BadInput
from burnish.evolver.editors.base import Editor
from burnish.evolver.editors.command import CommandEditor
from burnish.evolver.editors.examples import ExamplesEditor
from burnish.evolver.editors.host import HostEditor
from burnish.evolver.editors.model import ModelEditor
from burnish.evolver.job import Job
from burnish.evolver.workspace import SPEC
from burnish.sandbox.choose import NoSandbox, choose_backend
from burnish.sandbox.workbench import Workbench
from burnish.skills import evolver_instructions

PLACES = {"docker": "bash in Docker", "bwrap": "bash in bubblewrap", "none": "no sandbox"}


async def choose_editor(job: Job) -> Editor:
    settings = job.settings
    if settings.evolver == "host":
        return HostEditor(job.journal)
    if settings.evolver == "examples":
        has_answers = any(task.expected not in (None, "") for task in job.inputs.split("train"))
        if settings.feedback != "full" or not has_answers:
            raise BadInput(
                "--evolver examples makes its examples from the training answers, so it needs "
                "a column of them, and --feedback full. Otherwise use a model or `host`."
            )
        return ExamplesEditor(settings.rounds)

    editor: Editor
    if settings.evolver:
        workbench, where = _workbench(job)
        command = settings.evolver.removeprefix("cmd:")
        editor = CommandEditor(command, workbench, settings.evolver_timeout, where)
    else:
        editor = await _model_editor(job)
    if settings.sandbox == "none":
        editor.unsealed = "the evolver's commands ran with --sandbox none"
    return editor


def _workbench(job: Job) -> tuple[Workbench, str]:
    backend = choose_backend(job.settings.sandbox, job.settings.image, job.observer.say)
    return Workbench(backend, SPEC, job.settings.patience), PLACES[backend.name]


async def _model_editor(job: Job) -> ModelEditor:
    model = await job.connect("evolver")
    toolbox: Toolbox
    try:
        workbench, where = _workbench(job)
        toolbox = Bash(workbench)
    except NoSandbox as absent:
        if job.settings.sandbox != "auto" or job.settings.image:
            raise
        toolbox, where = FileTools(SPEC), "file tools that run nothing"
        job.observer.warn(
            f"There is no sandbox ({absent.causes}), so the evolver can read and write files "
            "but not run commands."
        )
    agent = Agent(
        system=evolver_instructions(),
        model=model,
        toolbox=toolbox,
        conversation=Conversation(job.folder.ledger, "evolver"),
        repository=job.folder.repository,
        most_steps=job.settings.evolver_steps,
        most_seconds=job.settings.evolver_timeout,
        on_step=lambda: job.observer.advance(job.meter.spent),
    )
    return ModelEditor(agent, where)
