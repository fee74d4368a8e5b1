"""The policy and its frozen snapshot: two adapters over one base model, or two whole models."""

import copy
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import torch
from huggingface_hub import snapshot_download
from peft import LoraConfig, get_peft_model
from torch import Tensor
from transformers import AutoConfig, AutoModelForCausalLM, set_seed

from burnish.core.settings import Role
from burnish.models.local.model import loading
from burnish.models.local.template import Template
from burnish.trainer.options import Options

Player = Literal["policy", "snapshot"]
ADAPTERS: dict[Player, str] = {"policy": "default", "snapshot": "snapshot"}
# Neither code nor pickles are fetched.
FILES = ["*.safetensors", "*.json", "*.jinja", "*.txt", "*.model"]


@dataclass(frozen=True)
class Base:
    """The model that training starts from, on this machine."""

    role: Role
    folder: Path
    revision: str | None  # the Hub's commit

    def template(self) -> Template:
        with loading(self.role):
            return Template(self.role, str(self.folder))

    def save_tokenizer(self, folder: Path) -> None:
        """Its template defaults to the switches that it was trained with, such as no thinking."""
        tokenizer = self.template().tokenizer
        defaults = "".join(
            f"{{%- set {name} = {name} | default({value!r}) -%}}"
            for name, value in self.role.extra_body.get("chat_template_kwargs", {}).items()
        )
        tokenizer.chat_template = defaults + tokenizer.get_chat_template(tools=[])
        tokenizer.save_pretrained(folder)

    def outline(self) -> Any:
        """The model with no weights, for counting."""
        with loading(self.role), torch.device("meta"):
            config = AutoConfig.from_pretrained(self.folder, trust_remote_code=False)
            return AutoModelForCausalLM.from_config(config, trust_remote_code=False)


def fetch(role: Role, revision: str | None) -> Base:
    if Path(role.name).is_dir():
        return Base(role, Path(role.name).resolve(), None)
    with loading(role):
        folder = Path(snapshot_download(role.name, revision=revision, allow_patterns=FILES))
    return Base(role, folder, folder.name)


def lora(rank: int) -> LoraConfig:
    # No dropout: the policy that is trained must be the one that was sampled.
    return LoraConfig(
        r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM"
    )


class Weights:
    def __init__(self, base: Base, options: Options, device: torch.device, seed: int) -> None:
        self.rank, self.device = options.lora_rank, device
        self.is_mixed = device.type == "cuda" and torch.cuda.is_bf16_supported()
        self.recomputes = options.recomputes_on(device.type)
        # Whatever is trained is kept in 32 bits, or small updates would be rounded away.
        dtype = torch.bfloat16 if self.is_mixed and self.rank else torch.float32
        with loading(base.role):
            self.network: Any = AutoModelForCausalLM.from_pretrained(
                base.folder, dtype=dtype, use_safetensors=True, trust_remote_code=False
            )
        self.network.to(device).eval()
        set_seed(seed)  # every process must draw the same adapter
        self.model: Any = (
            get_peft_model(self.network, lora(self.rank)) if self.rank else self.network
        )
        self.policy = {name: p for name, p in self.network.named_parameters() if p.requires_grad}
        self.snapshot: dict[str, Tensor] = {}  # under the policy's names
        self._twin: Any = self.network

    def freeze_snapshot(self) -> None:
        """Make the snapshot what the policy is now."""
        if not self.snapshot:
            if self.rank:
                self.model.add_adapter(ADAPTERS["snapshot"], lora(self.rank))
            else:
                self._twin = copy.deepcopy(self.network)
            own = dict(self._twin.named_parameters())
            self.snapshot = {
                name: own[name.replace(".default.", ".snapshot.")].requires_grad_(False)
                for name in self.policy
            }
        assign(self.snapshot, self.policy)

    @contextmanager
    def playing(self, player: Player) -> Iterator[Any]:
        """The transformers model that answers as this player."""
        if player == "policy" or not self.rank:
            yield self.network if player == "policy" else self._twin
            return
        self.model.set_adapter(ADAPTERS["snapshot"], inference_mode=True)
        try:
            yield self.network
        finally:
            self.model.set_adapter(ADAPTERS["policy"])

    def save_adapter(self, player: Player, folder: Path) -> Path:
        """In peft's layout. Returns the folder that holds it."""
        self.model.save_pretrained(folder, selected_adapters=[ADAPTERS[player]])
        return folder if player == "policy" else folder / ADAPTERS[player]

    def save_model(self, base: Base, folder: Path) -> None:
        """A whole model that needs neither peft nor the base. The adapters are used up."""
        shutil.rmtree(folder, ignore_errors=True)
        merged = self.model.merge_and_unload() if self.rank else self.network
        merged.to(torch.bfloat16 if self.is_mixed else torch.float32).save_pretrained(folder)
        base.save_tokenizer(folder)


@torch.no_grad()
def assign(targets: dict[str, Any], values: dict[str, Any]) -> None:
    for name, target in targets.items():
        target.copy_(values[name])


def named(section: str, tensors: dict[str, Any]) -> dict[str, Tensor]:
    return {f"{section}/{name}": t.detach().cpu().contiguous() for name, t in tensors.items()}


def part(tensors: dict[str, Tensor], section: str) -> dict[str, Tensor]:
    prefix = f"{section}/"
    return {name.removeprefix(prefix): t for name, t in tensors.items() if name.startswith(prefix)}
