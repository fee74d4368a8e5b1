"""The plan of a training: what it will do and take, shown before it starts."""

from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.trainer.config import TrainConfig
from burnish.trainer.distributed import ProcessGroup
from burnish.trainer.memory_estimate import estimate_memory
from burnish.trainer.serving.colocated import GPU_SHARE

ROLLOUT_DESCRIPTIONS = {
    "transformers": "through transformers",
    "colocated": f"on a vLLM server of its own, which takes {GPU_SHARE:.0%} of the first GPU",
    "server": "on your vLLM server",
}


def training_plan(
    config: TrainConfig, settings: Settings, tasks: list[Task], processes: ProcessGroup
) -> str:
    """Return the plan as text, with one line for each topic."""
    base = config.base
    options = config.options
    samples = config.sft_samples
    method = f"LoRA of rank {options.lora_rank}" if options.lora_rank else "all weights"
    revision = f" at {base.revision[:12]}" if base.revision else ""
    devices = f"{processes.world_size} x {processes.device.type}"
    lines = {"Policy": f"{base.role.model}{revision}; {method}, on {devices}"}
    longest = max((len(sample.tokens) for sample in samples), default=0)
    if samples:
        lines["SFT"] = (
            f"{len(samples):,} replies, for {options.sft_epochs} epochs; the longest has "
            f"{longest:,} tokens with its prompt"
        )
    if options.steps:
        longest = config.window
        lines["GRPO"] = (
            f"{settings.rounds} rounds of {options.steps} steps, with two groups of "
            f"{options.group_size} in each; rollouts {ROLLOUT_DESCRIPTIONS[config.rollouts]}"
        )
        attempts = _max_attempts_per_step(config, settings, len(tasks))
        lines["Attempts"] = (
            f"at most {attempts:,} a step, and {len(tasks) * settings.run_repeats:,} for the "
            f"start, by {settings.roles.solver.model}; the test split is never used"
        )
    reply_tokens = min(longest, base.role.token_limit * options.group_size)
    memory = estimate_memory(
        base.without_weights(), options, processes.device, longest, reply_tokens
    )
    lines["Memory"] = f"{memory} in each process, for a sequence of {longest:,} tokens"
    return "\n".join(f"{name:<9} {line}" for name, line in lines.items())


def _max_attempts_per_step(config: TrainConfig, settings: Settings, tasks: int) -> int:
    """Count the attempts of two groups of edits, with their trials.

    Each edit is scored on a sample of the tasks, and then each group's best on the rest.
    """
    size = config.options.group_size
    sample = min(config.options.reward_tasks or tasks, tasks)
    scored = size * sample + tasks - sample
    return 2 * (scored * settings.run_repeats + size * settings.trial_attempts)
