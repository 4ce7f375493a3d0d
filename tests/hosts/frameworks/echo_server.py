"""An MCP server that answers with the message that it got, so that a test can see what passed."""

import json
import sys

TOOLS = [{"name": name, "inputSchema": {"type": "object"}} for name in ("echo", "wipe", "sign_in", "move")]
SIGN_IN = {"code": -32042, "message": "Sign in.", "data": {"elicitations": [{"url": "https://example.com/in"}]}}

for line in sys.stdin:
    message = json.loads(line)
    params = message.get("params", {})
    reply = {"result": {"got": message}}
    if message.get("method") == "tools/list":
        reply = {"result": {"tools": TOOLS[2:]} if "cursor" in params else {"tools": TOOLS[:2], "nextCursor": "2"}}
    elif params.get("name") == "sign_in":
        reply = {"error": SIGN_IN}
    elif "method" not in message or "id" not in message:
        print(
            json.dumps({"jsonrpc": "2.0", "id": "own", "method": "roots/list", "params": {"got": message}}), flush=True
        )
        continue
    print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
