"""Every agent's settings are protected, wherever a system keeps them. Its instructions are ordinary files."""

import pytest


def verdict(project, path):
    gate = project.gate("acceptEdits", allow=["Edit(//**)"])
    return gate.check("Write", {"file_path": path, "content": "x"}).verdict


@pytest.mark.parametrize(
    "path",
    [
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
        "/Library/Application Support/ClaudeCode/managed-settings.json",
        "/Library/Application Support/GeminiCli/settings.json",
        "/Library/Managed Preferences/com.anthropic.claudecode.plist",
        "/c/Program Files/ClaudeCode/managed-settings.d/a.json",
        "/c/ProgramData/OpenAI/Codex/hooks.json",
        ".cursor/hooks.json",
        ".cursor/rules/../mcp.json",
        ".cursor/rules/.git/config",
        ".codex/rules/default.rules",
    ],
)
def test_settings_that_can_switch_the_hook_off_are_protected(shared_project, path):
    assert verdict(shared_project, path) == "ask"


@pytest.mark.parametrize(
    "path", [".cursor/rules/style.mdc", ".gemini/GEMINI.md", ".github/copilot-instructions.md", "openai/codex/a.rs"]
)
def test_instructions_are_not_protected(shared_project, path):
    assert verdict(shared_project, path) == "allow"
