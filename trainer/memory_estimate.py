"""A rough estimate of the memory that one process takes, from the model's shape alone."""

from typing import Any, NamedTuple

import torch

from burnish.trainer.options import Options

PER_TRAINED = 20  # bytes: the weight, its gradient, Adam's two moments and the snapshot
PER_LOGIT = 12  # bytes: in 32 bits, with their softmax and their gradient


class MemoryEstimate(NamedTuple):
    weights: float
    training: float
    activations: float

    def __str__(self) -> str:
        parts = ", ".join(f"{name} {size / 1e9:.1f}" for name, size in self._asdict().items())
        return f"about {sum(self) / 1e9:.1f} GB ({parts})"


def estimate_memory(
    outline: Any, options: Options, device: torch.device, tokens: int, replied: int
) -> MemoryEstimate:
    """For a sequence of `tokens`, of which `replied` carry loss."""
    config, rank = outline.config.get_text_config(), options.lora_rank
    width = 2 if device.type == "cuda" else 4
    count, head = outline.num_parameters(), outline.get_output_embeddings()
    linear = [m for m in outline.modules() if isinstance(m, torch.nn.Linear) and m is not head]
    sides = sum(layer.in_features + layer.out_features for layer in linear)
    # Each linear layer keeps about its input and its output. Checkpointing keeps one block's.
    kept = sides * width * (2 if rank else 1)
    if options.recomputes_on(device.type):
        layers = config.num_hidden_layers
        kept = kept / layers + layers * config.hidden_size * width
    return MemoryEstimate(
        weights=count * width if rank else count * 4,
        training=rank * sides * PER_TRAINED if rank else count * (PER_TRAINED - 4),
        activations=tokens * kept + replied * config.vocab_size * PER_LOGIT,
    )
