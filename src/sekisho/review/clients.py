"""The model named under `sekisho.reviewer`, through the official `anthropic` or `openai` client.

An OpenAI-compatible server may cut a prompt without saying so. A reply gives no verdict if it counts far too few
tokens, or just as many as fill a window of 1,024, 2,048, 4,096 and so on.
"""

from __future__ import annotations

import asyncio
import importlib
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sekisho.masking import MASK, mask

if TYPE_CHECKING:
    from collections.abc import Mapping

    from sekisho.review.prompt import Prompt

# Each provider's own address and key. The address is always given, so that no environment variable can redirect it.
_PROVIDERS = {
    "anthropic": ("https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
}
_FIELDS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("provider", "model", "baseUrl", "apiKeyEnv"), (str,)),
    "timeout": (int, float),
    "maxInputChars": (int,),
    "quickCheck": (bool,),
}
_MOST_CHARS_PER_TOKEN = 6.5
_SMALLEST_WINDOW = 1000
_SPARE_TOKENS = 4


class NoVerdict(Exception):
    """Why a review came to nothing, as a clause."""


@dataclass(frozen=True)
class Reviewer:
    provider: str
    model: str
    base_url: str | None
    key: str
    timeout: float
    max_input_chars: int
    quick_check: bool

    @classmethod
    def from_settings(cls, given: object, environ: Mapping[str, str]) -> Reviewer:
        if not isinstance(given, dict):
            raise NoVerdict('sekisho.reviewer must be an object, such as {"provider": "anthropic", "model": "..."}')
        for name, value in given.items():
            if name not in _FIELDS:
                raise NoVerdict(f"sekisho.reviewer has no setting {name}; it takes {', '.join(_FIELDS)}")
            if type(value) not in _FIELDS[name] or (type(value) in (int, float) and value <= 0):
                raise NoVerdict(f"sekisho.reviewer.{name} cannot be {value!r}")
        provider = given.get("provider", "").lower()
        if provider not in _PROVIDERS or not given.get("model"):
            raise NoVerdict("sekisho.reviewer needs a model, and a provider of anthropic or openai")
        # The provider's own key goes to another server only if the user names it.
        variable = given.get("apiKeyEnv") or ("" if given.get("baseUrl") else _PROVIDERS[provider][1])
        if variable and not environ.get(variable):
            raise NoVerdict(f"the environment variable {variable} is not set")
        key = environ[variable] if variable else "unused"
        limits = given.get("timeout", 30), given.get("maxInputChars", 300_000), given.get("quickCheck", True)
        return cls(provider, given["model"], given.get("baseUrl"), key, *limits)

    async def ask(self, prompt: Prompt, question: str, tokens: int) -> str:
        """The model's answer. One that was refused or cut short is none, but for the end of a one-token answer."""
        try:
            library = await asyncio.to_thread(importlib.import_module, self.provider)
        except ImportError:
            raise NoVerdict(
                f"the {self.provider} package is missing; install Sekisho's {self.provider} extra"
            ) from None
        address = self.base_url or _PROVIDERS[self.provider][0]
        headers = self._withheld_headers(library) if self.base_url else {}
        options = {"api_key": self.key, "base_url": address, "max_retries": 1, "default_headers": headers}
        try:
            async with asyncio.timeout(self.timeout):
                if self.provider == "anthropic":
                    async with library.AsyncAnthropic(**options) as client:
                        text, stop = await self._anthropic(client, prompt, question, tokens)
                else:
                    async with library.AsyncOpenAI(**options) as client:
                        text, stop = await self._openai(client, prompt, question, tokens)
        except NoVerdict:
            raise
        except TimeoutError:
            raise NoVerdict(f"the model did not answer within {self.timeout:g} seconds") from None
        except library.APIStatusError as error:
            said = mask(str(error.message)[:2000].replace(self.key, MASK))  # It may quote the key.
            raise NoVerdict(f"the server answered {error.status_code}: {said[:200]}") from None
        except library.APIConnectionError:
            raise NoVerdict(f"{mask(address)} cannot be reached") from None
        except Exception as error:  # a server that is not what it claims to be can make a client raise anything
            raise NoVerdict(f"the server's answer cannot be read ({type(error).__name__})") from None
        if stop not in ("end_turn", "stop") and not (tokens == 1 and stop in ("max_tokens", "length")):
            raise NoVerdict(f"the model's answer ended in {stop}")
        return text

    def _withheld_headers(self, library: Any) -> dict[str, object]:
        """Cancel the headers that a client takes from the environment. They are meant for the provider alone."""
        headers: dict[str, object] = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), library.Omit())
        own_key = {"authorization": f"Bearer {self.key}", "x-api-key": self.key}
        # The clients read the process's environment, not the one that the gate was given.
        for line in os.environ.get(f"{self.provider.upper()}_CUSTOM_HEADERS", "").split("\n"):
            name, colon, _ = line.partition(":")
            if colon:
                headers[name.strip()] = own_key.get(name.strip().lower(), library.Omit())
        return headers

    async def _anthropic(self, client: Any, prompt: Prompt, question: str, tokens: int) -> tuple[str, str]:
        cached = {"type": "text", "cache_control": {"type": "ephemeral"}}
        content = [cached | {"text": prompt.records}, {"type": "text", "text": question}]
        client.auth_token = None
        answer = await client.messages.create(
            model=self.model,
            max_tokens=tokens,
            system=[cached | {"text": prompt.system}],
            messages=[{"role": "user", "content": content}],
        )
        return "".join(block.text for block in answer.content if block.type == "text"), answer.stop_reason

    async def _openai(self, client: Any, prompt: Prompt, question: str, tokens: int) -> tuple[str, str]:
        limit = {"max_tokens": tokens, "temperature": 0} if self.base_url else {"max_completion_tokens": tokens}
        messages = [
            {"role": "system", "content": prompt.system},
            {"role": "user", "content": f"{prompt.records}\n{question}"},
        ]
        try:
            answer = await client.chat.completions.create(model=self.model, messages=messages, **limit)
        except Exception as error:
            # Many servers know only `max_tokens`, but a reasoning model behind a gateway rejects it, and `temperature`.
            rejects_limit = getattr(error, "status_code", None) == 400 and any(name in str(error) for name in limit)
            if not (rejects_limit and self.base_url):
                raise
            create = client.chat.completions.create
            answer = await create(model=self.model, messages=messages, max_completion_tokens=tokens)
        if _was_cut(prompt, (answer.usage and answer.usage.prompt_tokens) or 0):
            raise NoVerdict("the server seems to have cut the conversation short; give the model a larger context")
        choice = answer.choices[0]
        return choice.message.content or "", "refusal" if choice.message.refusal else choice.finish_reason


def _was_cut(prompt: Prompt, tokens: int) -> bool:
    """Some servers cut a prompt to their window and say nothing. They then count far too few tokens, or a windowful."""
    length = len(" ".join(f"{prompt.system} {prompt.records}".split()))
    fills_window = any((tokens + spare).bit_count() == 1 for spare in range(_SPARE_TOKENS + 1))  # a power of two
    return tokens >= _SMALLEST_WINDOW and (fills_window or tokens < length / _MOST_CHARS_PER_TOKEN)
