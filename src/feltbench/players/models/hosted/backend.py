"""For `provider:model`, Pydantic AI makes the call, through the provider's own SDK."""

import warnings
from dataclasses import replace
from typing import cast

from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.exceptions import UnsupportedSettingWarning, UserError
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import infer_model
from pydantic_ai.settings import ModelSettings

from feltbench.core.calls import Reply
from feltbench.core.errors import InputError
from feltbench.players.models.calling.base import BaseBackend
from feltbench.players.models.calling.call import Call
from feltbench.players.models.hosted.client import HostedClient, NotStreamed
from feltbench.players.models.hosted.messages import conversation, failure_in, model_settings, parameters, reply_in
from feltbench.players.models.keys import Access
from feltbench.players.models.reasoning import is_reasoning
from feltbench.players.spec import PlayerSpec

# The library warns of each setting that it leaves out, and Google's SDK of each finish reason that it does not know.
# Both are recorded instead.
warnings.filterwarnings("ignore", category=UnsupportedSettingWarning)
warnings.filterwarnings("ignore", "Sampling parameters", module="pydantic_ai")
warnings.filterwarnings("ignore", ".* is not a valid FinishReason")


class HostedBackend(BaseBackend):
    """`name` is `provider:model` as Pydantic AI writes it. With no `url`, the provider's own is used."""

    def __init__(self, player: PlayerSpec, name: str, url: str | None, access: Access, *, streams: bool) -> None:
        samples = player.settings.temperature is not None or {"top_p", "top_k"} & {*(player.settings.extra_body or ())}
        if name.startswith("anthropic:") and samples and not is_reasoning(player):
            # The SDK's own, later version of the API takes no sampling settings for any model.
            access = replace(access, headers={"anthropic-version": "2023-06-01"})
        try:
            self._client = client = HostedClient(name.partition(":")[0], url, access)
            self.model = infer_model(name, lambda _: client.provider)
        except (UserError, ImportError) as error:  # A SOCKS proxy needs a package that is not installed.
            raise InputError(f"{player.name} cannot be set up: {error}") from None
        self.sdk = client.provider.client
        super().__init__(player, client.provider.base_url, access, streams=streams)

    async def send(self, call: Call) -> Reply:
        has_begun = False
        try:
            with self._client.watching(call) as headers:
                messages, asked = conversation(call.request.messages), parameters(call.request, self.model)
                settings = self._model_settings(call, headers)
                if call.settings.stream:
                    async with model_request_stream(
                        self.model, messages, model_settings=settings, model_request_parameters=asked, instrument=False
                    ) as stream:
                        async for _ in stream:
                            has_begun = True
                        response: ModelResponse = stream.get()
                else:
                    response = await model_request(
                        self.model, messages, model_settings=settings, model_request_parameters=asked, instrument=False
                    )
        except Exception as error:
            failure = failure_in(error, was_sent=call.wire_format is not None)
            failure.may_be_billed |= has_begun
            if isinstance(failure, NotStreamed):
                self._keep(call, call.settings.without_stream("The server sends only whole responses"))
            raise failure from None
        return replace(reply_in(response, streamed=call.settings.stream), latency_ms=call.elapsed_ms)

    def _model_settings(self, call: Call, headers: dict[str, str]) -> ModelSettings:
        settings = model_settings(call.settings) | ModelSettings(extra_headers=headers)
        # Under this name the library also sends the header that Anthropic's fast mode needs.
        speed = {"anthropic_speed": self._extra_body["speed"]} if "speed" in self._extra_body else {}
        return cast(ModelSettings, {**settings, **speed})

    async def aclose(self) -> None:
        await self._client.aclose()
