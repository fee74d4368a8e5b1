"""From the `--evolver` and `--sandbox` values to an editor."""

from burnish.agents.programs import PROGRAMS
from burnish.agents.programs.driver import Driver
from burnish.agents.toolboxes import Bash, FileTools
from burnish.core.errors import BadInput
from burnish.evolver.editors.base import Editor
from burnish.evolver.editors.command import CommandEditor
from burnish.evolver.editors.examples import ExamplesEditor
from burnish.evolver.editors.host import HostEditor
from burnish.evolver.editors.model import ModelEditor
from burnish.evolver.editors.program import ProgramEditor
from burnish.evolver.job import Job
from burnish.evolver.workspace import SPEC
from burnish.sandbox.choose import NoSandbox
from burnish.sandbox.workbench import Workbench


async def choose_editor(job: Job) -> Editor:
    settings = job.settings
    if settings.evolver == "host":
        return HostEditor(job)
    if settings.evolver == "examples":
        has_answers = any(task.expected not in (None, "") for task in job.inputs.split("train"))
        if settings.trigger:
            raise BadInput("--evolver examples cannot write a description. Use a model or `host`.")
        if settings.feedback != "full" or not has_answers:
            raise BadInput(
                "--evolver examples makes its examples from the training answers, so it needs "
                "a column of them, and --feedback full. Otherwise use a model or `host`."
            )
        is_ungated = settings.strategy == "evoskill" and not settings.warm_start
        return ExamplesEditor(settings.rounds, job.inputs.split("train"), is_ungated)

    editor: Editor
    if settings.evolver in PROGRAMS:
        driver, workplace = Driver(PROGRAMS[settings.evolver], settings), job.workplace
        model = await job.connect("evolver")
        backend = await workplace.sandboxes.prepare(driver.equip(workplace.environment))
        editor = ProgramEditor(job, driver, model, backend)
    elif settings.evolver:
        workbench, where = await _workbench(job)
        command = settings.evolver.removeprefix("cmd:")
        editor = CommandEditor(command, workbench, settings.evolver_timeout, where)
    else:
        editor = await _model_editor(job)
    if settings.sandbox == "none":
        editor.unsealed = "the evolver's commands ran with --sandbox none"
    return editor


async def _workbench(job: Job) -> tuple[Workbench, str]:
    backend = await job.workplace.sandboxes.prepare(job.workplace.environment)
    return Workbench(backend, SPEC, job.settings.patience), backend.description


async def _model_editor(job: Job) -> ModelEditor:
    model = await job.connect("evolver")
    try:
        workbench, where = await _workbench(job)
    except NoSandbox as absent:
        if job.settings.sandbox != "auto" or job.settings.image:
            raise
        job.observer.warn(
            f"There is no sandbox ({absent.causes}), so the evolver can read and write files "
            "but not run commands."
        )
        return ModelEditor(job, model, FileTools(SPEC), "file tools that run nothing")
    return ModelEditor(job, model, Bash(workbench), where)
