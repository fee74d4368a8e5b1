"""A training's folder, and what is settled and checked before any weight moves."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from burnish.adapters.tables.tasks import origins
from burnish.core.config import flag
from burnish.core.errors import BadInput, some_of
from burnish.core.observer import Observer
from burnish.core.records import Task
from burnish.core.run_folder import LOCK
from burnish.core.settings import Role, Settings
from burnish.core.text import digest, read_text, write_atomically
from burnish.models.local.template import Template
from burnish.trainer.data.privacy import quoted_by
from burnish.trainer.data.rows import Row
from burnish.trainer.options import Options
from burnish.trainer.rl.packing import Sample
from burnish.trainer.serving import colocated
from burnish.trainer.weights import Base, fetch

FIXED = "training.json"
DEFAULT_CONTEXT = 32_768

Rollouts = Literal["transformers", "colocated", "server"]


@dataclass(frozen=True)
class TrainConfig:
    """What every process needs to know."""

    out: Path
    base: Base
    options: Options
    seed: int
    rollouts: Rollouts
    lessons: list[Sample] = field(default_factory=list)  # for SFT

    @property
    def window(self) -> int:
        return self.base.role.context_tokens or DEFAULT_CONTEXT

    @property
    def after_sft(self) -> Path:
        return self.out / "sft.safetensors"

    @property
    def checkpoint(self) -> Path:
        return self.out / "grpo.safetensors"


@contextmanager
def claimed(out: Path) -> Iterator[None]:
    out.mkdir(parents=True, exist_ok=True)
    if not (out / FIXED).exists() and {child.name for child in out.iterdir()} - {LOCK, "search"}:
        raise BadInput(f"{out} holds other files. Give --out a new or empty folder.")
    try:
        lock = FileLock(out / LOCK).acquire(timeout=1)
    except Timeout:
        raise BadInput(f"Another Burnish process is training in {out}. Wait, or stop it.") from None
    with lock:
        yield


def policy_of(settings: Settings, options: Options, out: Path) -> Base:
    """The revision of the first start stays, whatever the Hub has since."""
    role = settings.roles.evolver.model and not settings.evolver and settings.evolver_role
    if not role or not role.provider_kind.is_trainable:
        raise BadInput(
            "Name the open model to train: --evolver local/HUB_ID_OR_FOLDER, or --evolver "
            "vllm/HUB_ID with --evolver-base-url for rollouts on that server."
        )
    if role.temperature == 0:
        raise BadInput("At temperature 0 a group's rollouts are all alike. Raise the evolver's.")
    base = fetch(role, options.revision or _fixed(out).get("revision"))
    window = min(role.context_tokens or DEFAULT_CONTEXT, base.template().window)
    return Base(_sampling(role, int(window)), base.folder, base.revision)


def _sampling(role: Role, window: int) -> Role:
    return role.model_copy(update={"temperature": role.temperature or 1, "context_tokens": window})


def rollouts_for(role: Role, options: Options, device: str) -> Rollouts:
    asked, is_served = options.rollouts, not role.is_local
    if options.steps and not options.lora_rank and (is_served or asked == "vllm"):
        raise BadInput("vLLM is sent adapters, so --lora-rank 0 needs a local/ evolver without it.")
    if asked != "transformers" and is_served:
        return "server"
    if asked == "vllm" and not colocated.program():
        raise BadInput('--rollouts vllm needs the `vllm` extra: pip install ".[vllm]".')
    can_serve = device == "cuda" and options.lora_rank and colocated.program()
    return "colocated" if asked == "vllm" or (asked == "auto" and can_serve) else "transformers"


def lessons_from(
    rows: list[Row], template: Template, held_out: list[Task], window: int, observer: Observer
) -> list[Sample]:
    if found := quoted_by(rows, held_out):
        raise BadInput(
            f"The data quotes test tasks of this problem: {origins(found)}. Leave out the runs "
            "that trained on them, or split the tasks as those runs did."
        )
    samples = {row.origin: tokenised(row, template) for row in rows}
    long = [origin for origin, sample in samples.items() if len(sample.tokens) > window]
    if long:
        told = (
            f"{len(long)} of {len(rows)} rows are longer than the context of {window:,} tokens "
            f"({some_of(long, 2)}). No prompt is cut, so they are left out. To keep them, raise "
            "`roles.evolver.context_tokens`, up to the model's own window."
        )
        if len(long) == len(samples):
            raise BadInput(told)
        observer.warn(told)
    return [sample for sample in samples.values() if len(sample.tokens) <= window]


def tokenised(row: Row, template: Template) -> Sample:
    """The prompt is cut from the reply as text, since that is where the model will take over."""
    asked = template.render(row.prompt, row.tools)
    whole = template.render(row.prompt + row.completion, row.tools, is_open=False)
    reply = template.encode(whole.removeprefix(asked))
    stops = [at for at, token in enumerate(reply, 1) if token in template.stop_tokens]
    if not whole.startswith(asked) or not stops:
        raise BadInput(
            f"{row.origin}: the chat template does not write this reply as its prompt, the reply "
            "and an end token. Set `roles.evolver.extra_body.chat_template_kwargs` to match the "
            "data, or use another model."
        )
    return Sample(template.encode(asked), reply[: stops[-1]])


def fix(course: TrainConfig, rows: list[Row]) -> None:
    """Refuse to go on with other weights, other data, or other steps than were recorded."""
    out, base, options, seed = course.out, course.base, course.options, course.seed
    names = {"lora_rank", "sft_epochs", "sft_batch", "sft_learning_rate"}
    names |= {"steps", "group_size", "reward_tasks"} if options.steps else set()
    data = digest([(row.prompt, row.completion) for row in rows])[:8]
    old = _fixed(out)
    new = options.model_dump(include=names)
    new |= {"evolver": base.role.public_name, "revision": base.revision, "seed": seed, "data": data}
    if changed := [name for name in new if name in old and old[name] != new[name]]:
        told = [f"{'the data' if n == 'data' else flag(n)} was {old[n]}" for n in changed]
        raise BadInput(
            f"{out} was started with other inputs: {'; '.join(told)}. Undo that to go on with it, "
            "or start afresh with a new --out."
        )
    write_atomically(out / FIXED, json.dumps(old | new, indent=2) + "\n")


def _fixed(out: Path) -> dict[str, Any]:
    return dict(json.loads(read_text(out / FIXED))) if (out / FIXED).exists() else {}
