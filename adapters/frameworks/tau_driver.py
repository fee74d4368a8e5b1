"""The driver for τ³, which runs in the checkout's own Python. See serving.py."""

import os
from typing import Any

from tau2.data_model.simulation import TextRunConfig
from tau2.evaluator.evaluator import EvaluationType, evaluate_simulation
from tau2.orchestrator.orchestrator import Role
from tau2.registry import registry
from tau2.runner.build import _build_env_kwargs, build_text_orchestrator
from tau2.utils import llm_utils

Reply = dict[str, Any]

DOMAIN = "banking_knowledge"
RETRIEVAL = "bm25"  # the others need hosted embeddings or a shell, or give the answer away
CAUSES = {"user_stop": None, "agent_stop": None, "timeout": "timed out"}
original_to_litellm = llm_utils.to_litellm_messages


class TauDriver:
    """Runs τ³'s own agent, simulated user and grader on its banking tasks."""

    def __init__(self) -> None:
        llm_utils.to_litellm_messages = _standard_messages
        self._tasks = {task.id: task for task in registry.get_tasks_loader(DOMAIN)()}
        registry.get_env_constructor(DOMAIN)(
            retrieval_variant=RETRIEVAL
        )  # fails now without its extra

    def attempt(self, name: str, content: str, timeout: float, grader_timeout: float) -> Reply:
        """Simulate and grade one conversation. solver.py describes the reply."""
        if name not in self._tasks:
            return {"refusal": "τ³ cannot read this task. Restore the file."}
        task = self._tasks[name].model_copy(deep=True)
        config = _config(timeout)
        orchestrator = build_text_orchestrator(config, task)
        try:
            simulation = orchestrator.run()
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            if orchestrator.to_role == Role.USER:
                return {"outage": f"the simulated user failed ({cause}); see `roles.user`"}
            return {"cause": f"crashed: {cause}"}
        replies = [m.content for m in simulation.messages if m.role == "assistant" and m.content]
        ending = simulation.termination_reason.value
        return {
            "output": replies[-1] if replies else "",
            "cause": CAUSES.get(ending, f"stopped by {ending}"),
            "grade": _grade(simulation, task, config),
        }


def _standard_messages(messages: Any) -> Any:
    """Convert messages as τ³ does, but drop each tool call's second `name`.

    A strict server would refuse it.
    """
    converted = original_to_litellm(messages)
    for message in converted:
        for call in message.get("tool_calls") or []:
            call.pop("name", None)
    return converted


def _config(timeout: float) -> Any:
    """Return a τ³ configuration whose agent and user both call the gateway."""

    def model_arguments(role: str) -> dict[str, Any]:
        address = f"{os.environ['BURNISH_GATEWAY']}/{role}/v1"
        return {"api_base": address, "num_retries": 0, "timeout": 86400, "temperature": 0.0}

    return TextRunConfig(
        domain=DOMAIN,
        retrieval_config=RETRIEVAL,
        llm_agent="openai/burnish",
        llm_args_agent=model_arguments("solver"),
        llm_user="openai/burnish",
        llm_args_user=model_arguments("user"),
        seed=None,  # or every repeat would be the same
        timeout=timeout,
    )


def _grade(simulation: Any, task: Any, config: Any) -> Reply:
    """Score a simulation with τ³'s evaluator, which gets two tries."""
    options = {"solo_mode": False, "domain": DOMAIN, "env_kwargs": _build_env_kwargs(config, task)}
    for _ in range(2):
        try:
            evaluation = evaluate_simulation(simulation, task, EvaluationType.ALL, **options)
            return {"score": evaluation.reward, "feedback": _feedback(evaluation)}
        except Exception as error:
            cause = f"{type(error).__name__}: {str(error)[:300]}"
    return {"score": 0, "error": cause}


def _feedback(evaluation: Any) -> str:
    """List the checks that the simulation failed."""
    if evaluation.reward == 1:
        return ""
    lines = [(evaluation.info or {}).get("note")]
    if evaluation.db_check and not evaluation.db_check.db_match:
        lines.append("The final database is not the expected one.")
    missed = [check.action for check in evaluation.action_checks or [] if not check.action_match]
    lines += [f"Not done by the {a.requestor}: {a.name} {a.arguments}" for a in missed]
    lines += [f"Not met: {c.nl_assertion}" for c in evaluation.nl_assertions or [] if not c.met]
    return "\n".join(filter(None, lines))


DRIVER = TauDriver
