"""One attempt's gateway. It pins the model, keeps the key, meters each call and records it.

A call in the provider's own API is forwarded as written, less what could cost, store or reach too
much. Any other is translated.
"""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from burnish.agents.gateway import chat, messages, responses
from burnish.agents.gateway.calls import Api, Body, Call, Refused
from burnish.agents.gateway.http import HttpResponse, as_error, as_json, as_stream
from burnish.agents.simulated_user import SimulatedUser
from burnish.agents.transcript import Transcript
from burnish.core.errors import BurnishError
from burnish.core.records import Message
from burnish.core.text import one_line, well_formed_json
from burnish.models.base import WHOLE_REPLY, NotServed, RawRequest, Rejected, Request
from burnish.models.metered import LimitReached, MeteredModel
from burnish.models.prices import prompt_tokens
from burnish.skills import prompt

APIS: dict[str, Api] = {"chat/completions": chat, "responses": responses, "messages": messages}
EMBEDDING_KEYS = ("input", "dimensions", "encoding_format")
EFFORT_KEYS = {"reasoning_effort", "reasoning", "thinking"}
MAX_REFUSALS = 20  # past a limit, after which the harness is stopped
ANY_MODEL = "burnish"  # asks for the pinned one


@dataclass
class Gateway:
    pinned: MeteredModel
    others: list[MeteredModel]  # which the user declared
    user: SimulatedUser | None
    transcript: Transcript
    timeout: float
    stop: Callable[[str], None] = lambda why: None
    failure: BurnishError | None = None  # the host's, so the attempt says nothing
    limit_reached: str | None = None
    longest_wait: float = 0
    _refusals: int = 0
    _responses: dict[str, list[Body]] = field(default_factory=dict)

    async def answer(self, path: str, data: bytes) -> HttpResponse:
        began = time.monotonic()
        try:
            body = well_formed_json(json.loads(data or "{}"))
            return await self._route(path.strip("/").removeprefix("v1/"), body)
        except LimitReached as limit:
            self.limit_reached, self._refusals = str(limit), self._refusals + 1
            if self._refusals > MAX_REFUSALS:
                self.stop(str(limit))
            return as_error(400, f"This attempt is {limit}.")
        except (Refused, Rejected) as refusal:
            said = refusal.said if isinstance(refusal, Rejected) else str(refusal)
            self.transcript.note(f"made a call that was refused: {said}")
            return as_error(400, said)
        except BurnishError as failure:
            self.failure = self.failure or failure
            self.stop("failed on the host")
            return as_error(503, "The model cannot be reached.")
        except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
            self.transcript.note(f"made a malformed call to {path}")
            return as_error(400, f"The request is malformed: {one_line(repr(error), 300)}")
        finally:
            self.longest_wait = max(self.longest_wait, time.monotonic() - began)

    async def _route(self, path: str, body: Body) -> HttpResponse:
        if path in APIS and not body:  # the status on which a client gives up on WebSockets
            return as_error(426, "Post the request.")
        if path in APIS:
            return await self._complete(APIS[path], body)
        if path == "embeddings":
            return await self._embed(body)
        if path == "messages/count_tokens":
            request = _translated(messages.read(body))
            return as_json({"input_tokens": prompt_tokens(request)})
        if path == "models":
            names = [model.role.public_name for model in (self.pinned, *self.others)]
            return as_json({"data": [{"id": name, "object": "model"} for name in names]})
        if path == "user":
            reply = await self.user.reply(str(body["message"])) if self.user else None
            return as_json({"reply": reply})
        self.transcript.note(f"asked the gateway for /{path}")
        return as_error(404, f"The gateway serves {', '.join(APIS)} and embeddings.")

    async def _complete(self, api: Api, body: Body) -> HttpResponse:
        model = self._declared(body.get("model")) or self._pinned(body.get("model"))
        if api.NAME == responses.NAME:
            body = responses.recall(body, self._responses)
        elif api.NAME == messages.NAME:
            body = messages.with_usual_cache_life(body)
        call = api.read(body)
        call.messages = self.transcript.with_reasoning(call.messages)
        request = _request(api, body, call, model)
        try:
            reply = await model.complete(request, self.timeout)
        except NotServed as refusal:
            # If the plainest call fails too, that is raised, and the harness is not to blame.
            plain = Request("", [Message(role="user", text="?")], shared=0, max_tokens=1)
            await model.complete(plain, self.timeout)
            raise Refused(refusal.said) from None
        except Rejected as refusal:
            # The harness was written for a model that takes one, and this may not be it.
            if request.temperature is None or "temperature" not in refusal.said:
                raise
            reply = await model.complete(replace(request, temperature=None), self.timeout)

        whole = reply.native.get(WHOLE_REPLY)
        reply = reply if whole else _stopped_at(call.stop, reply)
        self.transcript.add_call(call.messages, reply)
        if reply.ending == "prompt too long":
            return as_error(400, "prompt is too long for the model", "context_length_exceeded")
        if reply.ending == "timed out":
            return as_error(504, "The model did not answer in time.")
        written = whole[0] if whole else api.write(reply, model.role.public_name)
        if api.NAME == responses.NAME:
            self._responses[written["id"]] = body["input"] + written["output"]
        return as_stream(api.events(written, body)) if body.get("stream") else as_json(written)

    async def _embed(self, body: Body) -> HttpResponse:
        model = self._declared(body.get("model"))
        if model is None or "embeddings" not in model.model.apis:
            raise Refused(
                f"embeddings need an OpenAI-compatible model, and {body.get('model')} has not "
                "been declared as one with --allow-model"
            )
        written = RawRequest(
            "embeddings", {key: body[key] for key in EMBEDDING_KEYS if key in body}
        )
        reply = await model.complete(
            Request("", [], 0, max_tokens=1, written=written), self.timeout
        )
        if WHOLE_REPLY not in reply.native:
            raise Refused(f"the embedding failed: {reply.ending}")
        self.transcript.note(f"used embeddings from {model.role.public_name}")
        return as_json(reply.native[WHOLE_REPLY][0])

    def _declared(self, name: object) -> MeteredModel | None:
        models = (self.pinned, *self.others)
        return next((m for m in models if name in (m.role.public_name, m.role.model)), None)

    def _pinned(self, asked_for: object) -> MeteredModel:
        if asked_for not in (None, ANY_MODEL):
            given = self.pinned.role.public_name
            self.transcript.note(f"asked for the model {asked_for}, and was given {given}")
        return self.pinned


def _request(api: Api, body: Body, call: Call, model: MeteredModel) -> Request:
    wanted = body.get("temperature")
    request = replace(_translated(call), temperature=None if wanted is None else float(wanted))
    if api.NAME in model.model.apis:
        # The user's own setting stands.
        keys = api.FORWARDED - (EFFORT_KEYS if model.role.reasoning_effort else set())
        written = RawRequest(
            api.NAME, {k: v for k, v in body.items() if k in keys and v is not None}
        )
        return replace(request, written=written)
    if call.tools and not model.model.can_call_tools():
        call.untranslatable.add("tools")
    if call.untranslatable:
        lost = ", ".join(sorted(call.untranslatable))
        raise Refused(f"{model.role.public_name} cannot be given {lost} through this API")
    return request


def _translated(call: Call) -> Request:
    system = [message.text for message in call.messages if message.role == "system"]
    spoken = [message for message in call.messages if message.role != "system"]
    if not spoken and not call.untranslatable:
        spoken, system = [Message(role="user", text="\n\n".join(system))], []
    # What another API would enforce can only be asked for.
    if call.answer_schema is not None:
        system.append(prompt("solver/answer-in-json", schema=call.answer_schema))
    if call.must_call is not None:
        system.append(prompt("solver/call-a-tool", name=call.must_call))
    return Request(
        "\n\n".join(system),
        spoken,
        shared=len(spoken) if call.tools else len(spoken) - 1,
        tools=call.tools,
        max_tokens=max(int(call.max_tokens), 1) if call.max_tokens else None,
    )


def _stopped_at(stops: list[str], reply: Message) -> Message:
    places = [reply.text.index(stop) for stop in stops if stop and stop in reply.text]
    if not places:
        return reply
    return reply.model_copy(update={"text": reply.text[: min(places)], "ending": "done"})
