"""What a training will do and take, said before it starts."""

from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.trainer.config import TrainConfig
from burnish.trainer.distributed import ProcessGroup
from burnish.trainer.memory_estimate import estimate_memory
from burnish.trainer.serving.colocated import GPU_SHARE

ROLLOUTS = {
    "transformers": "through transformers",
    "colocated": f"on a vLLM server of its own, which takes {GPU_SHARE:.0%} of the first GPU",
    "server": "on your vLLM server",
}


def training_plan(
    course: TrainConfig, settings: Settings, tasks: list[Task], team: ProcessGroup
) -> str:
    base, options, lessons = course.base, course.options, course.lessons
    how = f"LoRA of rank {options.lora_rank}" if options.lora_rank else "all weights"
    at = f" at {base.revision[:12]}" if base.revision else ""
    lines = {"Policy": f"{base.role.model}{at}; {how}, on {team.size} x {team.device.type}"}
    longest = max((len(lesson.tokens) for lesson in lessons), default=0)
    if lessons:
        lines["SFT"] = (
            f"{len(lessons):,} replies, for {options.sft_epochs} epochs; the longest has "
            f"{longest:,} tokens with its prompt"
        )
    if options.steps:
        longest = course.window
        lines["GRPO"] = (
            f"{settings.rounds} rounds of {options.steps} steps, with two groups of "
            f"{options.group_size} in each; rollouts {ROLLOUTS[course.rollouts]}"
        )
        attempts = _attempts(course, settings, len(tasks))
        lines["Attempts"] = (
            f"at most {attempts:,} a step, and {len(tasks) * settings.run_repeats:,} for the "
            f"start, by {settings.roles.solver.model}; the test split is never used"
        )
    replied = min(longest, base.role.token_limit * options.group_size)
    memory = estimate_memory(base.outline(), options, team.device, longest, replied)
    lines["Memory"] = f"{memory} in each process, for a sequence of {longest:,} tokens"
    return "\n".join(f"{name:<9} {line}" for name, line in lines.items())


def _attempts(course: TrainConfig, settings: Settings, tasks: int) -> int:
    """Two groups of edits with their trials. After a sample, each group's best gets every task."""
    size, sample = course.options.group_size, min(course.options.reward_tasks or tasks, tasks)
    scored = size * sample + tasks - sample
    return 2 * (scored * settings.run_repeats + size * settings.trial_attempts)
