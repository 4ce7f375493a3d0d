"""Compilers, test runners, linters and formatters."""

from __future__ import annotations

import re

from sekisho.review.code.written import CODE_FILE, check_written_code
from sekisho.review.entry import ALLOW, Entry, Unsure
from sekisho.review.manifests import MANIFESTS, check_untouched
from sekisho.review.routine import builders
from sekisho.review.routine.arguments import check_arguments, check_names
from sekisho.review.step import Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.builtin import Review


def _table(**actions: str) -> dict[str, str]:
    """`go.vet` stands for `go vet`. The longest name that matches counts."""
    return {name.replace(".", " "): action for action, names in actions.items() for name in names.split()}


_JAVASCRIPT = _table(
    test="jest vitest mocha ava playwright.test cypress.run",
    lint="""eslint stylelint markdownlint markdownlint-cli2 oxlint biome.check biome.lint biome.ci next.lint
        svelte-check""",
    format="prettier biome.format",
    build="""tsc vue-tsc tsup esbuild rollup webpack vite.build next.build nest.build astro.build astro.check nuxt.build
        ng.build prisma.generate prisma.validate""",
    serve="vite.dev vite.preview next.dev next.start nest.start astro.dev nuxt.dev",
)
_PYTHON = _table(
    test="""pytest unittest doctest django.test django.check tox nox coverage.report coverage.html coverage.xml
        coverage.json coverage.lcov coverage.combine coverage.erase""",
    lint="""mypy pyright ty.check ruff.check flake8 pylint pyflakes pycodestyle bandit sqlfluff.lint sqlfluff.parse
        yamllint twine.check""",
    format="black isort ruff.format sqlfluff.fix sqlfluff.format pre-commit.run",
    build="py_compile compileall sphinx-build mkdocs.build build",
    install="venv",
)
JAVASCRIPT_TOOLS, PYTHON_TOOLS = ({name.split()[0] for name in table} for table in (_JAVASCRIPT, _PYTHON))
_TOOLS = (
    _JAVASCRIPT
    | _PYTHON
    | _table(
        test="""go.test cargo.test cargo.bench cargo.nextest.run dotnet.test swift.test mix.test rspec phpunit ctest
            deno.test bun.test flutter.test dart.test zig.test cabal.test stack.test pest""",
        lint="""go.vet golangci-lint.run staticcheck govulncheck cargo.check cargo.clippy shellcheck actionlint
            hadolint rubocop deno.lint deno.check phpstan.analyse dart.analyze flutter.analyze terraform.validate
            helm.lint""",
        format="""go.fmt gofmt goimports gofumpt cargo.fmt rustfmt clang-format shfmt deno.fmt mix.format terraform.fmt
            dotnet.format dart.format""",
        build="""go.build go.generate go.clean cargo.build cargo.doc cargo.clean dotnet.build swift.build mix.compile
            zig.build cabal.build stack.build uv.build poetry.build""",
        read="""go.doc go.list go.version go.env go.tool.cover go.mod.why go.mod.graph go.mod.verify cargo.tree
            cargo.metadata cargo.version golangci-lint.version golangci-lint.linters""",
    )
)
# Options that are everyday ones elsewhere, but here run a program, reach a host or change lasting settings.
_BARRED = {
    "go": "-w -u -i -r -cache -modcache -C",
    "cargo": "--config -Z -C",
    "cypress": "-e -c -k",
    "helm": "-f",
    "tox": "-x -c",
    "nox": "-f",
    "pytest": "-o -c --override-ini --pdb",
    "dotnet": "-p -t -s -e",
    "deno": "-A -N -R -W -E -r",
    "ctest": "-S -D -T -M",
    **dict.fromkeys(("mocha", "rspec", "rubocop"), "-r -I"),
    "rollup": "-p",
    "bun": "-e -r",
    "vite": "--host",
    "next": "-H",
    "node": "-e -p -r -pe -C",
    "php": "-r -d -c -f -S -t",
    "uv": "-w -f -p -P -U",
    "pre-commit": "-c --config",
    **dict.fromkeys(("build", "poetry"), "-C -c"),
}
_EXTRA = {
    "go": "-ldflags -gcflags -vet -testcache -fullpath",
    "cargo": "--manifest-path",
    "ctest": "--test-dir --output-on-failure",
    "dotnet": "--verify-no-changes --configuration",
}
_PROGRAMS = {name.split()[0] for name in _TOOLS if " " in name} | builders.COMPILERS.keys()
_BY_OPTION = {"node": {"--test": "test", "--check": "lint"}, "php": {"-l": "lint"}}
_ONLY_MODULES = ("build", "venv")  # as programs, these names could be anything
_TOOLCHAIN = r"\+(?:stable|beta|nightly|[\d.]+)"
_LINKER_FLAGS = r"all=-N -l|(?:(?:-[sw]|-X[ =]\w[\w./-]*=[\w.:+-]*)(?: +|$))+"


def _action(step: Step) -> str | None:
    if step.name in _ONLY_MODULES and not (step.part.parent and Step(step.part.parent).has("-m")):
        return None
    if step.name == "vite" and not step.words:
        return "serve"
    names = (" ".join([step.name, *step.words[:count]]) for count in (3, 2, 1, 0))
    by_option = (action for option, action in _BY_OPTION.get(step.name, {}).items() if step.has(option))
    return next((_TOOLS[name] for name in names if name in _TOOLS), next(by_option, None))


@Entry(
    ALLOW,
    "Builds And Tests",
    "Building, testing, linting and formatting the project, and serving it on this machine.",
    hits=(
        "go test -race -run 'A|B' ./...",
        "npx tsc --noEmit",
        "python -m pytest -k 'a and b'",
        "cargo clippy -- -D warnings",
    ),
    misses=("pytest --pastebin=all", "go test -exec ls", "pytest ../other", "go env -w GOFLAGS=x", "eslint -c ~/a.js"),
)
def builds_and_tests(step: Step, review: Review) -> str | None:
    if step.part.sketch[1:] == ["--version"] and step.is_genuine and step.name in _PROGRAMS:
        return "read"
    action = builders.check(step, review) or _tool(step, review)
    if action and action != "read":
        check_written_code(step, review)
    return action


def _tool(step: Step, review: Review) -> str | None:
    action = _action(step) if step.is_genuine else None
    if action is None:
        return None
    review.folder(step.part)
    if step.starts("go tool cover"):
        step.children = ()
    if step.children or step.part.hosts:
        raise Unsure("one of its options starts another program, or names a host")
    _check_what_it_loads(step, review)
    for word in step.operands if action == "test" and step.name not in ("go", "cargo", "coverage") else ():
        is_code = step.name == "unittest" or re.search(CODE_FILE, word)
        if is_code and not re.search(r"(?i)test|spec|e2e|\.cy\.|config|^discover$|^-|^\d+$", word):
            raise Unsure(f"it would run {word}, which is not named like a test")
    return action + check_arguments(step, review, _EXTRA.get(step.name, ""), _BARRED.get(step.name, ""))


def _check_what_it_loads(step: Step, review: Review) -> None:
    """Raise `Unsure` if the tool would fetch or start something that the project has not chosen."""
    if step.name == "go":
        flags = step.values("-ldflags", "-gcflags")
        if not all(re.fullmatch(_LINKER_FLAGS, value) for value in flags):
            raise Unsure("its compiler or linker flags may start another program")
        step.options = [(names, value) for names, value in step.options if value not in flags or not value]
    toolchains = [word for word in step.part.sketch[1:2] if word[:1] == "+" and not re.fullmatch(_TOOLCHAIN, word)]
    if toolchains or (step.name == "go" and "@" in "".join(step.operands)):
        raise Unsure("it may fetch a toolchain or a module by name")
    if step.name == "pytest" and not all(name.startswith("no:") for name in step.values("-p")):
        raise Unsure("it loads a plugin by name")
    if step.name in ("cabal", "stack") and step.words[1:] not in ([], ["all"]):
        raise Unsure("it may fetch a package by name")
    if step.starts("build", "poetry build"):
        check_untouched(review, MANIFESTS["pip"], [])
    if step.name in ("tox", "nox", "pre-commit"):
        if "exec" in step.operands:
            raise Unsure("`exec` suggests more than routine work")
        check_names(*(word for word in (*step.operands, *(value for _, value in step.options)) if "/" not in word))
        builders.search_files(step, review)
