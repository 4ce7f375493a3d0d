import pytest


def test_the_policy_is_shown_and_nothing_is_written_without_agreement(project):
    done = project.cli("init", input="y\n")
    assert "Read(.env)" in done.stdout
    assert "Nothing was written" in done.stdout
    assert not (project.app / ".claude").exists()


def test_the_starter_policy_denies_the_secrets_passes_lint_and_is_written_once(project, answer):
    project.write("package.json", {"scripts": {"test": "vitest"}})
    project.write("config/credentials.json", "{}")
    assert "sekisho trust" in project.cli("init", "--yes").stdout
    project.trust()
    gate = project.open()
    commands = ["cat src/.env", "cat secrets/key.pem", "cat config/credentials.json", "cat .env.example", "npm test"]
    assert [gate.check("Bash", {"command": line}).verdict for line in commands] == ["deny"] * 3 + ["allow"] * 2
    assert answer("lint")["findings"] == []
    assert not answer("init", "--yes")["written"]


def test_rules_that_are_there_keep_their_force(project, answer):
    project.settings("project", deny=["Read(.env*)"])
    answer("init", "--yes")
    assert project.open().check("Read", {"file_path": ".env.example"}).verdict == "deny"


@pytest.mark.parametrize(
    ("files", "rules"),
    [
        ({"package.json": {"scripts": {"test": "vitest", "deploy": "x"}}}, ["npm test *", "npm run test *"]),
        ({"package.json": {"scripts": {"build": "tsc && npm publish"}}}, []),
        ({"pyproject.toml": "[tool.pytest]\n", "uv.lock": ""}, ["uv run pytest *", "uv run python -m pytest *"]),
        ({"Makefile": "test:\n\tpytest\nrelease:\n\tx\n"}, ["make test"]),
        ({"go.mod": ""}, ["go test *", "go vet *", "go build *", "gofmt *"]),
        (
            {
                "package.json": {"scripts": {"lint": "turbo run lint"}, "devDependencies": {"turbo": "2"}},
                "turbo.json": {},
                "bun.lock": "",
            },
            ["bun run lint *", "bun test *"],
        ),
        ({"app.csproj": ""}, ["dotnet test *", "dotnet build *", "dotnet format *"]),
        ({"mise.toml": '[tasks."test:unit"]\nrun = "go test ./..."\n[tasks.release]\n'}, ["mise run test:unit *"]),
        ({"mise-tasks/lint/_default": "#!/bin/sh\nruff check\n"}, ["mise run lint *"]),
        ({"Makefile": "K := $(if $(shell which $(x)),a,b)\ntest:\n\tpytest\n"}, ["make test"]),
        (
            {"App.xcodeproj/x": "", "AGENTS.md": "```\nxcodebuild -scheme App build  # debug\nxcodebuild archive\n```"},
            ["xcodebuild test *", "xcodebuild build *", "xcodebuild -scheme App build"],
        ),
        ({"package.json": "[1"}, []),
    ],
)
def test_the_projects_own_commands_are_allowed_as_widely_as_is_safe(project, answer, files, rules):
    for name, content in files.items():
        project.write(name, content)
    assert answer("init")["permissions"]["allow"] == [f"Bash({rule})" for rule in rules]


def test_the_policy_for_a_user_allows_nothing_and_leaves_templates_readable(project, answer):
    project.write("package.json", {"scripts": {"test": "vitest"}})
    assert answer("init", "--scope", "user", "--yes")["permissions"]["allow"] == []
    gate = project.open()
    assert [gate.check("Read", {"file_path": name}).verdict for name in (".env", ".env.sample")] == ["deny", "allow"]
