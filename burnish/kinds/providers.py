"""The providers: the part of `--model` before the first slash."""

from dataclasses import dataclass

from burnish.kinds import one_of

CHAT = "burnish.models.remote.openai_chat:ChatCompletions"
EMBEDDINGS = "burnish.models.remote.openai_embeddings:Embeddings"


@dataclass(frozen=True, kw_only=True)
class ProviderKind:
    """Where a provider is and how it is called. The key of `acme/` is in ACME_API_KEY."""

    # One for each API that it serves, called with a `Role`. Burnish's own calls go to the first.
    clients: tuple[str, ...]
    hosted_client: str | None = None  # takes Burnish's own calls instead, without --base-url
    address: str = ""
    address_variable: str = ""  # replaces `address`, if it is set
    path_added_by_sdk: str = ""  # left out of the address
    uses_messages_api: bool = False  # Anthropic's API, and not one of OpenAI's
    needs_key: bool = True  # unless --base-url is given
    has_list_prices: bool = True  # in genai-prices
    sends_openai_headers: bool = False  # the organisation and project, from the environment
    in_process: bool = False  # so it is free, forms its own batches and decodes greedily
    is_trainable: bool = False
    name_form: str = "NAME"  # what follows the slash, in messages


PROVIDERS = {
    "anthropic": ProviderKind(
        clients=("burnish.models.remote.anthropic_messages:AnthropicMessages",),
        address="https://api.anthropic.com",
        address_variable="ANTHROPIC_BASE_URL",
        path_added_by_sdk="/v1",
        uses_messages_api=True,
    ),
    "openai": ProviderKind(
        clients=(CHAT, EMBEDDINGS),
        hosted_client="burnish.models.remote.openai_responses:Responses",
        address="https://api.openai.com/v1",
        address_variable="OPENAI_BASE_URL",
        sends_openai_headers=True,
    ),
    "vllm": ProviderKind(
        clients=(CHAT, EMBEDDINGS),
        address="http://localhost:8000/v1",
        needs_key=False,
        has_list_prices=False,
        is_trainable=True,
    ),
    "local": ProviderKind(
        clients=("burnish.models.local.load:load",),
        in_process=True,
        is_trainable=True,
        name_form="HUB_ID_OR_FOLDER",
    ),
}


def is_model(name: str) -> bool:
    """Return whether the name has the form PROVIDER/NAME, with a known provider."""
    provider, _, rest = name.partition("/")
    return provider in PROVIDERS and bool(rest)


def model_forms() -> str:
    """List the ways to write a model, for help and messages."""
    return one_of(f"{name}/{provider.name_form}" for name, provider in PROVIDERS.items())
