"""`local/` models: tiny random ones for the arithmetic, and SmolLM2 for the real thing."""

import json
import sys
from pathlib import Path

import psutil
import pytest

from burnish import BadInput
from burnish.core.roles import Role
from burnish.core.skill_format import Example, with_examples
from burnish.models.base import Tool
from burnish.models.connect import connect
from testkit.project import SKILL, task_text, wait_for
from testkit.tiny import END, make_model

pytestmark = pytest.mark.needs("torch")


SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TINY = {
    "vocab_size": 24,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "initializer_range": 0.3,
}


def tiny(kind, **options):
    import torch
    import transformers

    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **TINY, **options)
    return transformers.AutoModelForCausalLM.from_config(config).double().eval()


@pytest.mark.parametrize(
    ("kind", "options"), [("llama", {}), ("qwen3", {}), ("mistral", {"sliding_window": 6})]
)
def test_batches_give_the_same_tokens_as_plain_generation(kind, options):
    import torch

    from burnish.models.local.decoding import Decoder

    def tokens(count):
        return torch.randint(3, 24, (count,)).tolist()

    def alone(prompt):
        given = torch.tensor([prompt])
        output = plain.generate(given, max_new_tokens=40, do_sample=False, eos_token_id=2)
        return output[0, len(prompt) :].tolist()

    plain, decoder = tiny(kind, **options), Decoder(tiny(kind, **options), {2})
    one, other = tokens(300), tokens(20)
    lengths = set()
    for prefix in (one, other, one[:280], one + tokens(9), []):
        prompts = [prefix + tokens(count) for count in (1, 2, 5, 9, 70)]
        replies = decoder.generate(prompts, 40, 0, halted=lambda: False)
        assert replies == list(map(alone, prompts))
        lengths |= set(map(len, replies))
    assert len(lengths) > 2  # rows did finish at different steps


LONG_ROPE = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [4.0] * 4}


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("nemotron", {}),
        ("diffllama", {}),
        ("phi3", {"rope_parameters": LONG_ROPE, "original_max_position_embeddings": 32}),
    ],
)
def test_a_model_whose_attention_is_its_own_keeps_it(kind, options):
    import torch

    from burnish.models.local.decoding import Decoder

    options |= {"pad_token_id": 0, "eos_token_id": 2}
    prompts = [[3 + n % 20 for n in range(30)] + [last] * 9 for last in (5, 6)]
    plain = tiny(kind, **options).generate(torch.tensor(prompts), max_new_tokens=2, do_sample=False)
    replies = Decoder(tiny(kind, **options), {2}).generate(prompts, 2, 0, halted=lambda: False)
    assert replies == plain[:, 39:].tolist()


def test_tags_that_are_special_tokens_are_still_read(tmp_path):
    import transformers

    from burnish.models.local.template import ChatTemplate

    call = '{"name": "look", "arguments": {}}'
    make_model(tmp_path, ["Hm", call])
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)
    tags = ["<think>", "</think>", "<tool_call>", "</tool_call>", "<|other|>"]
    tokenizer.add_tokens(tags, special_tokens=True)
    tokenizer.save_pretrained(tmp_path)
    template = ChatTemplate(Role(model="local/tiny"), str(tmp_path))
    tokens = template.encode(f"<think>Hm</think><|other|><tool_call>{call}</tool_call>{END}")
    reply = template.read([], tokens, 99, [Tool("look", "", {})])
    assert (reply.reasoning, reply.text, reply.calls[0].name) == ("Hm", "", "look")
    thought = template.encode("Hm")
    cut_off = template.read(template.encode("Hm<think>"), thought, len(thought), [])
    assert (cut_off.reasoning, cut_off.text) == ("Hm", "")


def test_damaged_weights_are_named(tmp_path):
    (make_model(tmp_path, []) / "model.safetensors").write_bytes(b"half a download")
    with pytest.raises(BadInput, match="Cannot load"):
        connect(Role(model=f"local/{tmp_path}"))


def test_a_shared_prefix_is_computed_once():
    from burnish.models.local.decoding import Decoder

    model, read = tiny("llama"), []
    decoder = Decoder(model, {2})
    model.model.embed_tokens.register_forward_hook(
        lambda _, given, __: read.append(given[0].numel())
    )
    for _ in range(2):
        for prefix in ([5] * 500, [6] * 500):
            decoder.generate([[*prefix, n] for n in range(3, 13)], 1, 0, halted=lambda: False)
    assert sum(read) == 2 * 500 + 4 * 10


@pytest.fixture
def few_shot(project):
    project.write_tasks(train=4, test=4)
    colours = ["red", "green", "blue", "amber"]
    examples = [Example(task_text("old", n), colours[n % 4]) for n in range(8)]
    project.write("colours/SKILL.md", with_examples(SKILL, examples))
    project.settings |= {"max_tokens": 6, "temperature": 0, "base_url": None}
    return project


def outputs(folder):
    return {path.name: path.read_bytes() for path in Path(folder, "results/outputs").iterdir()}


@pytest.mark.local_model
@pytest.mark.needs("fastapi")
@pytest.mark.slow
def test_the_openai_client_against_transformers_serve_agrees_with_local(few_shot):
    command = [Path(sys.executable).with_name("transformers"), "serve", SMOL, "--dtype=float32"]
    # The server picks its port: one picked for it could be taken while it starts.
    server = psutil.Popen([*command, "--device=cpu", "--host=127.0.0.1", "--port=0"])

    def ports():
        assert server.poll() is None
        return [c.laddr.port for c in server.net_connections() if c.status == psutil.CONN_LISTEN]

    try:
        wait_for(ports, seconds=600)
        url = f"http://127.0.0.1:{ports()[0]}/v1"
        served = few_shot.evaluate(model=f"openai/{SMOL}", base_url=url, price="1,1", out="served")
    finally:
        server.kill()
        server.wait()
    local = few_shot.evaluate(model=f"local/{SMOL}", price="1,1", out="local")
    assert served.score == local.score > 0.5 and outputs("served") == outputs("local")
    assert served.spent.usd == pytest.approx(local.spent.usd, rel=0.01)


@pytest.mark.local_model
def test_a_local_model_that_cannot_call_tools_is_refused_as_evolver(few_shot):
    with pytest.raises(BadInput, match="--evolver examples"):
        few_shot.run(model=f"local/{SMOL}")


@pytest.mark.local_model
@pytest.mark.slow(longest=True)
@pytest.mark.subprocess
def test_the_demo_improves_on_a_start_in_the_right_form(project):
    ran = project.cli("demo", "--json", "--out=demo")
    result = json.loads(ran.stdout)
    assert (result["verdict"], result["sealed"], result["test"]["tasks"]) == ("improved", True, 100)
    assert result["test"]["baseline"] > 0.2
    assert not result["caveats"] and not result["audit"]["findings"]
    assert "model-free" in ran.stderr and "--evolver anthropic/" in ran.stderr
    project.cli("apply", "demo")
    assert project.read("demo/example/prompt.yaml") == result["prompt"]
