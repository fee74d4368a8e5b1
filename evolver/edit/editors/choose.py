"""From the `--evolver` and `--sandbox` values to an editor."""

from burnish.agents.coding_agents.base import coding_agent
from burnish.agents.coding_agents.driver import CodingAgentDriver
from burnish.agents.toolboxes import Bash, FileTools
from burnish.core.errors import BadInput
from burnish.evolver.context.context import Job
from burnish.evolver.edit.editors.base import Editor
from burnish.evolver.edit.editors.coding_agent import CodingAgentEditor
from burnish.evolver.edit.editors.command import CommandEditor
from burnish.evolver.edit.editors.examples import ExamplesEditor
from burnish.evolver.edit.editors.host import HostEditor
from burnish.evolver.edit.editors.model import ModelEditor
from burnish.evolver.edit.workspace import SPEC
from burnish.kinds.coding_agents import CODING_AGENTS
from burnish.sandbox.choose import NoSandbox
from burnish.sandbox.persistent import PersistentSandbox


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
    if settings.evolver in CODING_AGENTS:
        driver, runtime = CodingAgentDriver(coding_agent(settings.evolver), settings), job.runtime
        model = await job.connect("evolver")
        backend = await runtime.sandboxes.prepare(driver.equip(runtime.environment))
        editor = CodingAgentEditor(job, driver, model, backend)
    elif settings.evolver:
        persistent, where = await _persistent(job)
        command = settings.evolver.removeprefix("cmd:")
        editor = CommandEditor(command, persistent, settings.evolver_timeout, where)
    else:
        editor = await _model_editor(job)
    if settings.sandbox == "none":
        editor.unsealed = "the evolver's commands ran with --sandbox none"
    return editor


async def _persistent(job: Job) -> tuple[PersistentSandbox, str]:
    backend = await job.runtime.sandboxes.prepare(job.runtime.environment)
    return PersistentSandbox(backend, SPEC, job.settings.patience), backend.description


async def _model_editor(job: Job) -> ModelEditor:
    model = await job.connect("evolver")
    try:
        persistent, where = await _persistent(job)
    except NoSandbox as absent:
        if job.settings.sandbox != "auto" or job.settings.image:
            raise
        job.observer.warn(
            f"There is no sandbox ({absent.causes}), so the evolver can read and write files "
            "but not run commands."
        )
        return ModelEditor(job, model, FileTools(SPEC), "file tools that run nothing")
    return ModelEditor(job, model, Bash(persistent), where)
