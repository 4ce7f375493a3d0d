"""Files that a person mentions to Gemini CLI with `@`.

It reads them into the prompt without a tool call, so `BeforeTool` never hears of them. `BeforeAgent` gets the prompt
with their content, before the model does, and can discard it.
"""

from __future__ import annotations

import os
import re

from sekisho.hosts import gemini
from sekisho.hosts.hook import answer
from sekisho.hosts.request import text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.hosts.request import Json

_CONTENT_STARTS = "--- Content from referenced files ---"
_LONGEST_PATH = 1000


def answer_prompt(payload: Json) -> Json:
    """Discard the prompt if the hook would stop `read_file` on any file that was read into it."""
    cwd = text_at(payload, "cwd") or os.curdir
    stops = []
    for path in _included_files(text_at(payload, "prompt"), cwd):
        call = {"hook_event_name": "BeforeTool", "tool_name": "read_file", "tool_input": {"file_path": path}}
        if reply := answer("gemini", payload | call):
            stops.append(reply["reason"])
    if not stops:
        typed = text_at(payload, "prompt").partition(_CONTENT_STARTS)[0]  # What the files say is not the user's word.
        answer("gemini", payload | {"prompt": typed})
        return gemini.reply(None, "")
    return gemini.reply("deny", f"{stops[0]} The message was not sent; send it again without that @ mention.")


def _included_files(prompt: str, cwd: str) -> list[str]:
    """A heading names a file as it was typed, as in `@key`. The message then has the path that Gemini found for it."""
    message, has_content, _ = prompt.rpartition(_CONTENT_STARTS)
    if not has_content:
        return []
    paths = re.findall(r"(?m)^Content from @(.+):$", prompt)
    for mention in re.finditer("@", message):
        paths += _files_named(message[mention.end() : mention.end() + _LONGEST_PATH].partition("\n")[0], cwd)
    return list(dict.fromkeys(paths))


def _files_named(text: str, cwd: str) -> list[str]:
    """The files whose path `text` starts with. Blanks in a path are no longer escaped, so it can end at any word."""
    starts = (text[: boundary.start()] for boundary in re.finditer(r"[^\w/]|$", text))
    return [path for path in starts if os.path.isfile(os.path.join(cwd, path))]
