"""Supervised fine-tuning on exported replies, by TRL."""

import json
import shutil
from pathlib import Path
from typing import Any

import huggingface_hub.constants
from datasets import Dataset
from transformers import PrinterCallback, TrainerCallback
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from burnish.core.observer import Observer
from burnish.trainer.config import TrainConfig
from burnish.trainer.distributed import ProcessGroup
from burnish.trainer.rl.learner import write_tensors
from burnish.trainer.rl.packing import Pack, pack
from burnish.trainer.weights import Weights, prefixed

NO_LOSS = -100  # the label that transformers ignores
SAVE_EVERY = 20  # steps


def to_example(path: Pack) -> dict[str, list[int]]:
    """Return a pack of one path as an example in which only the replies carry loss."""
    labels = [NO_LOSS] * len(path.tokens)
    for target in path.targets:
        labels[target.position + 1] = target.token
    return {"input_ids": path.tokens, "labels": labels}


def fine_tune(config: TrainConfig, processes: ProcessGroup, observer: Observer) -> None:
    """Run SFT, and write the policy to `config.after_sft`.

    Until then its checkpoints lie beside that, so that it can resume.
    """
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True  # TRL reports each use otherwise
    options = config.options
    folder = config.out / "sft"
    weights = Weights(config.base, options, processes.device, config.seed)
    paths = pack(config.sft_samples, branch_up_to=0)
    arguments = SFTConfig(
        output_dir=str(folder),
        num_train_epochs=options.sft_epochs,
        learning_rate=options.sft_rate,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=max(options.sft_batch // processes.world_size, 1),
        max_length=None,
        activation_checkpointing=weights.uses_checkpointing,
        bf16=weights.is_mixed_precision,
        use_cpu=weights.device.type == "cpu",
        ddp_find_unused_parameters=False,
        seed=config.seed,
        save_steps=SAVE_EVERY,
        save_total_limit=2,
        logging_steps=1,
        report_to=options.report_to,
        disable_tqdm=True,
        dataset_kwargs={"skip_prepare_dataset": True},
    )
    arguments._n_gpu = min(arguments.n_gpu, 1)  # or one process would spread over every GPU it sees
    trainer = SFTTrainer(
        weights.model,
        arguments,
        train_dataset=Dataset.from_list(list(map(to_example, paths))),
        processing_class=config.base.template().tokenizer,
        callbacks=[_ProgressCallback(observer)],
    )
    trainer.remove_callback(PrinterCallback)
    trainer.train(resume_from_checkpoint=_last_checkpoint(folder))
    processes.barrier()
    if processes.is_main:
        write_tensors(prefixed("policy", weights.policy), config.after_sft)
        for checkpoint in folder.glob("checkpoint-*"):
            shutil.rmtree(checkpoint)


def _last_checkpoint(folder: Path) -> str | None:
    """Return the newest checkpoint that is complete.

    The state is written last, so a checkpoint that a kill cut short has none.
    """
    complete = {}
    for state in folder.glob("checkpoint-*/trainer_state.json"):
        try:
            complete[json.loads(state.read_bytes())["global_step"]] = str(state.parent)
        except ValueError:
            continue
    return complete[max(complete)] if complete else None


class _ProgressCallback(TrainerCallback):
    """Reports each step's loss to the observer."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer

    def on_log(self, args: Any, state: Any, control: Any, **extra: Any) -> None:
        if (loss := extra["logs"].get("loss")) is not None:
            self._observer.say(f"SFT step {state.global_step}/{state.max_steps}: loss {loss:.3f}")
