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
from burnish.trainer.weights import Weights, named

NO_LOSS = -100
SAVE_EVERY = 20  # steps


def labelled(path: Pack) -> dict[str, list[int]]:
    labels = [NO_LOSS] * len(path.tokens)
    for target in path.targets:
        labels[target.after + 1] = target.token
    return {"input_ids": path.tokens, "labels": labels}


def fine_tune(course: TrainConfig, team: ProcessGroup, observer: Observer) -> None:
    """Writes the policy to `course.after_sft`. Its checkpoints lie beside that until then."""
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True  # TRL reports each use otherwise
    options, folder = course.options, course.out / "sft"
    weights = Weights(course.base, options, team.device, course.seed)
    paths = pack(course.lessons, branch_up_to=0)
    config = SFTConfig(
        output_dir=str(folder),
        num_train_epochs=options.sft_epochs,
        learning_rate=options.sft_rate,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=max(options.sft_batch // team.size, 1),
        max_length=None,
        activation_checkpointing=weights.recomputes,
        bf16=weights.is_mixed,
        use_cpu=weights.device.type == "cpu",
        ddp_find_unused_parameters=False,
        seed=course.seed,
        save_steps=SAVE_EVERY,
        save_total_limit=2,
        logging_steps=1,
        report_to=options.report_to,
        disable_tqdm=True,
        dataset_kwargs={"skip_prepare_dataset": True},
    )
    config._n_gpu = min(config.n_gpu, 1)  # or one process would spread over every GPU it sees
    trainer = SFTTrainer(
        weights.model,
        config,
        train_dataset=Dataset.from_list(list(map(labelled, paths))),
        processing_class=course.base.template().tokenizer,
        callbacks=[_Telling(observer)],
    )
    trainer.remove_callback(PrinterCallback)
    trainer.train(resume_from_checkpoint=_last_checkpoint(folder))
    team.wait()
    if team.leads:
        write_tensors(named("policy", weights.policy), course.after_sft)
        for checkpoint in folder.glob("checkpoint-*"):
            shutil.rmtree(checkpoint)


def _last_checkpoint(folder: Path) -> str | None:
    """The state is written last, so a checkpoint that a kill cut short has none."""
    whole = {}
    for state in folder.glob("checkpoint-*/trainer_state.json"):
        try:
            whole[json.loads(state.read_bytes())["global_step"]] = str(state.parent)
        except ValueError:
            continue
    return whole[max(whole)] if whole else None


class _Telling(TrainerCallback):
    def __init__(self, observer: Observer) -> None:
        self._observer = observer

    def on_log(self, args: Any, state: Any, control: Any, **more: Any) -> None:
        if (loss := more["logs"].get("loss")) is not None:
            self._observer.say(f"SFT step {state.global_step}/{state.max_steps}: loss {loss:.3f}")
