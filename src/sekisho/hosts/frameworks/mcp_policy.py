"""The policy for one MCP server, on the protocol's own JSON. The gateway and the FastMCP middleware share it.

Up to the protocol of 2025-11-25, a server asks in the middle of a call. From 2026-07-28 on it returns its question,
and the client sends the call again with the answer and the server's token.
"""

from __future__ import annotations

import re
import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from sekisho.engine.decision import ALLOW
from sekisho.gate.prompter import Answer, Choice
from sekisho.hosts.frameworks.guard import BoundedDict, Guard
from sekisho.hosts.frameworks.ruling import Ruling, ToolUse
from sekisho.hosts.mcp_names import names_for

if TYPE_CHECKING:
    from sekisho.gate.gate import Gate
    from sekisho.hosts.frameworks.declarations import Tools

NEEDS_PERSON = "anthropic/requiresUserInteraction"
QUESTION = "sekisho"  # The key of our question among a result's input requests.
Json = dict[str, Any]


@dataclass
class OpenQuestion:
    """What a token stands for: our question with the id `request`, or one of the server's own with its `state`."""

    use: ToolUse
    request: str | None = None
    approved: bool = False
    state: str | None = None

    def answer(self, use: ToolUse, reply: object) -> Answer | None:
        """The person's answer for the call that has come back, with `reply` to our question if that is what it was."""
        if self.request:
            return answer_in(reply, self.request)
        return use.restarted(Answer("yes")) if self.approved else None


class ServerPolicy:
    """Rules name the tools `mcp__{name}__{tool}`; `tools` declares them by their own names.

    If the name is `made_up`, the user's rules may have another for this server, so a deny or ask rule on a tool of the
    same name holds whichever server it names.
    """

    def __init__(
        self, gate: Gate, name: str, tools: Tools | None, may_be_absent: Collection[str] = (), made_up: bool = False
    ) -> None:
        if not re.fullmatch(r"[A-Za-z0-9-]+(?:_[A-Za-z0-9-]+)*", name):
            raise ValueError(f"{name!r} cannot name a server in a rule; use letters, digits, - and single _")
        self._gate, self._prefix, self._made_up = gate, f"mcp__{name}__", made_up
        declared = {self._names(tool)[0]: said for tool, said in (tools or {}).items()}
        self.guard = Guard(gate, declared, [self._names(tool)[0] for tool in may_be_absent])
        self._open_questions: BoundedDict[OpenQuestion] = BoundedDict()

    def _names(self, tool: str) -> list[str]:
        """First the name that Claude Code gives it, then the others that a rule may use."""
        spellings = dict.fromkeys((re.sub(r"[^\w-]", "_", tool, flags=re.ASCII), tool))
        names = [self._prefix + spelling for spelling in spellings]
        if self._made_up:
            for spelling in spellings:
                names += names_for(f"mcp__?__{spelling}", "__", self._gate.policy.rules)
        return names

    def check_declarations(self, schemas: Mapping[str, Json | None]) -> None:
        self.guard.check_declarations(lambda: {self._names(tool)[0]: schema for tool, schema in schemas.items()})

    def hides(self, tool: str) -> bool:
        name, *aliases = self._names(tool)
        return self.guard.hides(name, aliases)

    def use(self, tool: str, arguments: object, schema: Json | None, meta: Json | None) -> ToolUse:
        name, *aliases = self._names(tool)
        needs_person = bool((meta or {}).get(NEEDS_PERSON))
        return ToolUse(name, arguments or {}, schema=schema, aliases=aliases, needs_person=needs_person)

    def refusal_of_resource(self, uri: str) -> str | None:
        if self.guard.hides(self._prefix):
            return "Not read. A deny rule covers the whole server."
        for path in _paths_in(uri):
            decision = self._gate.check("Read", {"file_path": unquote(path)})
            stops = [reason for reason in decision.reasons if reason.is_restriction and reason.verdict is not ALLOW]
            if stops:
                return f"Not read. {decision.with_reasons(stops).reason}"
        return None

    def token_for(self, question: OpenQuestion) -> str:
        """A token is good for one call, once. The server never sees it, so it cannot answer for the person."""
        token = secrets.token_urlsafe()
        self._open_questions[token] = question
        return token

    def take_question(self, token: object, use: ToolUse) -> OpenQuestion | None:
        """The question that a request's token stands for, provided that it was about this very call."""
        earlier = self._open_questions.pop(str(token), None)
        if earlier and (earlier.use.name, earlier.use.arguments) == (use.name, use.arguments):
            return earlier
        return None


def _paths_in(resource: str) -> Sequence[str]:
    """The files that a resource's URI may name. Some servers take `file://a/b` for the relative path `a/b`."""
    uri = urlsplit(resource)
    if uri.scheme != "file":
        return []
    return [uri.path, uri.netloc + uri.path] if uri.netloc else [uri.path]


def can_be_asked(capabilities: Json | None) -> bool:
    elicitation = (capabilities or {}).get("elicitation")
    return isinstance(elicitation, dict) and ("form" in elicitation or "url" not in elicitation)


def form_for(ruling: Ruling) -> Json:
    """The parameters of an elicitation. It has no default, so a client that accepts forms unseen approves nothing."""
    grants = [option.label for request in ruling.requests for option in request.options if option.choice == "always"]
    choices = ["no", "yes", "always"] if grants else ["no", "yes"]
    answer = {"type": "string", "title": "Allow this call?", "enum": choices}
    comment = {"type": "string", "title": "Comment for the model"}
    schema = {"type": "object", "properties": {"answer": answer, "comment": comment}, "required": ["answer"]}
    message = "\n".join([f"Sekisho: {ruling.question}", *(f"always = {label}" for label in grants)])
    return {"mode": "form", "message": message, "requestedSchema": schema}


def answer_in(reply: object, request: str) -> Answer:
    """The answer in the result of an elicitation."""
    refusal = Answer("no", request=request)
    if not isinstance(reply, dict) or reply.get("action") != "accept" or not isinstance(reply.get("content"), dict):
        return refusal
    choice, comment = reply["content"].get("answer"), str(reply["content"].get("comment") or "")
    return replace(refusal, choice=Choice(choice if choice in ("yes", "always") else "no"), comment=comment)
