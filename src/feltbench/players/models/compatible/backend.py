"""`MODEL@URL` reaches any OpenAI-compatible server, with no SDK in between."""

from dataclasses import replace

from feltbench.core.calls import Reply
from feltbench.players.models.calling.base import BaseBackend
from feltbench.players.models.calling.call import Call, Json
from feltbench.players.models.calling.chat import read_completion, read_stream
from feltbench.players.models.calling.chat_tools import chat_messages, chat_tool
from feltbench.players.models.compatible.connection import Connection, events_of, text_of
from feltbench.players.models.keys import Access
from feltbench.players.spec import PlayerSpec


class CompatibleBackend(BaseBackend):
    """It calls `URL/chat/completions`."""

    def __init__(self, player: PlayerSpec, model: str, url: str, access: Access, *, streams: bool) -> None:
        super().__init__(player, url, access, streams=streams)
        self._model = model
        bearer = {"Authorization": f"Bearer {access.key}"} if access.key else {}
        headers = {"Content-Type": "application/json", **bearer, **access.headers}
        self._connection = Connection(f"{url.rstrip('/')}/chat/completions", headers)

    async def send(self, call: Call) -> Reply:
        messages = list(chat_messages(call.request.messages))
        body: Json = {"model": self._model, "messages": messages, "stream": call.settings.stream}
        if call.settings.stream and "stream_options" not in call.settings.refused:
            body["stream_options"] = {"include_usage": True}
        if call.request.tools:
            body["tools"] = list(map(chat_tool, call.request.tools))
        if call.settings.temperature is not None:
            body["temperature"] = call.settings.temperature
        async with self._connection.post(call.outgoing("chat", body)) as response:
            if response.content_type == "text/event-stream":
                reply = await read_stream(events_of(response))
            else:
                reply = read_completion(await text_of(response))
        return replace(reply, latency_ms=call.elapsed_ms)

    async def aclose(self) -> None:
        await self._connection.close()
