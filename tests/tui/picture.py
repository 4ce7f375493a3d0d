"""Draw docs/dialog.svg from a small made-up project: python tests/tui/picture.py"""

import asyncio
import json
import re
import tempfile
from pathlib import Path

from sekisho import Gate, World
from sekisho.policy.settings import Settings
from sekisho.tui.dialog.app import PermissionsApp

FILES = {
    "etc/managed-settings.json": {"allow": ["WebFetch(domain:docs.example.com)"], "deny": ["Read(~/.ssh/**)"]},
    "code/shop/.claude/settings.local.json": {"allow": ["Bash(npm test *)", "Bash(docker compose up *)"]},
    "code/shop/.claude/settings.json": {
        "allow": ["Edit(src/**)", "Bash(npm run lint)"],
        "ask": ["Edit(migrations/**)"],
        "deny": ["Read(.env)", "Bash(git push --force *)"],
    },
    ".claude/settings.json": {
        "allow": ["Bash(git commit *)", "Bash(gh pr view *)", "mcp__github__get_*"],
        "ask": ["Bash(git push *)"],
    },
}


def made_up_gate(home):
    for name, permissions in FILES.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(json.dumps({"permissions": permissions}, indent=2))
    shop = home / "code/shop"
    (home / ".claude.json").write_text(json.dumps({"projects": {str(shop): {"hasTrustDialogAccepted": True}}}))
    gate = Gate(Settings(str(shop), World({"HOME": str(home)}), managed_folder=str(home / "etc")))
    gate.denials.add("Bash", {"command": "terraform destroy"}, gate.start, "Shared Infrastructure")
    return gate


async def picture(gate):
    app = PermissionsApp(gate)
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.press("down", "t", *"npm test && git -C . push -f origin main", "escape")
        await pilot.pause()
        svg = app.export_screenshot(title="sekisho permissions", simplify=True)
    svg = re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)  # They would be fetched from another site.
    return svg.replace("Fira Code, monospace", "Menlo, DejaVu Sans Mono, Consolas, monospace")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        drawn = asyncio.run(picture(made_up_gate(Path(scratch).resolve())))
    (Path(__file__).parents[2] / "docs/dialog.svg").write_text(drawn, encoding="utf-8")
