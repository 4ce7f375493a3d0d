"""Package managers: installs of what the project declares, look-ups, and running what is installed."""

from __future__ import annotations

import re

from sekisho.disk.world import is_under, join, parent
from sekisho.review.blocks.data import INDEX_OPTIONS
from sekisho.review.entry import ALLOW, Entry, Unsure
from sekisho.review.manifests import MANIFESTS, REQUIREMENTS, check_untouched
from sekisho.review.recipes.packages import package_scripts
from sekisho.review.routine.arguments import check_assignment, check_inside, check_word
from sekisho.review.routine.tools import JAVASCRIPT_TOOLS, PYTHON_TOOLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sekisho.review.builtin import Review
    from sekisho.review.step import Step

NODE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
WORKSPACE_OPTIONS = "--filter --workspace --workspaces --recursive --workspace-root --dir --cwd --silent --quiet"
_INSTALLING = f"""{WORKSPACE_OPTIONS} --verbose --frozen-lockfile --no-frozen-lockfile --immutable --frozen --locked
    --offline --prefer-offline --ignore-scripts --legacy-peer-deps --no-audit --no-fund --omit --include --production
    --prod --lockfile-only --package-lock-only --loglevel --reporter --dry-run --extra --all-extras --group --all-groups
    --dev --no-dev --all-packages --no-root --with --no-interaction --no-deps --no-cache-dir --no-build-isolation
    --check --requirement --editable -v -x"""
_INSTALLS = (
    *(f"{manager} install" for manager in (*NODE_MANAGERS, "pip", "uv pip", "poetry", "pdm", "pipenv")),
    *("npm ci", "yarn", "uv sync", "uv lock", "uv venv", "poetry lock", "pipenv sync", "go mod download"),
    *("go mod tidy", "go mod vendor", "cargo fetch", "bundle install", "composer install", "dotnet restore"),
    *("mix deps.get", "flutter pub get", "dart pub get"),
)
_LIFECYCLE = ("install", "prepare", "prepublish")
_LOOK_UPS = (
    *(
        f"{manager} {verb}"
        for manager in NODE_MANAGERS[:3]
        for verb in "ls list view info outdated why explain audit".split()
    ),
    *(f"{pip} {verb}" for pip in ("pip", "uv pip") for verb in ("list", "show", "freeze", "check")),
    *("uv tree", "poetry show", "poetry check", "conda list", "mise tasks", "mise ls"),
)


@Entry(
    ALLOW,
    "Declared Dependencies",
    """Installing what the project's manifests and lock files already declare, from the usual registry or one that
    `environment` names, and looking packages up.""",
    hits=(
        "npm install",
        "uv sync --all-extras",
        "pip install -e .",
        "pip install -r requirements.txt",
        "npm view react",
    ),
    misses=("npm i left-pad", "pip install -r https://other.example/r.txt", "npm ci --registry https://other.example"),
)
def declared_dependencies(step: Step, review: Review) -> str | None:
    if not step.is_genuine:
        return None
    if step.starts(*_LOOK_UPS):
        step.only(WORKSPACE_OPTIONS + " --json --depth --all --long --format --outdated --files --global --verbose")
        if (step.name == "mise" or step.verb == "audit") and len(step.words) > 1:
            raise Unsure("it may do more than look")
        for word in step.operands:
            check_word(word, step, review)
        step.children = ()
        return "network"
    spoken = " ".join([step.name, *step.words])
    key = spoken if spoken in _INSTALLS else next((k for k in _INSTALLS if " " in k and step.starts(k)), None)
    if key is None:
        return None
    folder = review.folder(step.part)
    indexes = step.values(*INDEX_OPTIONS)
    step.only([*_INSTALLING.split(), *INDEX_OPTIONS * all(map(review.config.trusts, indexes))])
    listed = _requirements(step, review, step.words[len(key.split()) - 1 :])
    check_untouched(review, MANIFESTS[step.name] + f"|{REQUIREMENTS}" * bool(listed), listed)
    if step.name in NODE_MANAGERS and not step.has("--ignore-scripts"):
        has_packages = review.world.kind(join(folder, "pnpm-workspace.yaml")) or any(
            '"workspaces"' in text for text in review.texts(join(folder, "package.json"))
        )
        filters = ["*"] * bool(has_packages)
        for recipe in (found for name in _LIFECYCLE for found in package_scripts(review, folder, name, filters)):
            review.look_into(recipe.script, recipe.folder, recipe.is_own)
    return "install network"


def _requirements(step: Step, review: Review, operands: list[str]) -> list[str]:
    """The requirements files of an install whose operands name nothing but the project itself."""
    for word in [*operands, *step.values("--editable")]:
        is_project = re.fullmatch(r"\.?venv" if "venv" in step.words else r"\.(?:/[\w/-]*)?(?:\[[\w,-]+\])?", word)
        if not is_project or step.name not in ("pip", "uv"):
            raise Unsure(f"it installs {word}, which the project may not declare")
        check_word(word, step, review)
    if step.name == "uv" and step.has("--with"):
        raise Unsure("it installs a package that the project may not declare")
    paths = []
    for name in step.values("--requirement"):
        if name == "-":
            raise Unsure("it installs what it is fed, which the project may not declare")
        check_inside(name, step, review)
        paths.append(review.world.real(name, review.folder(step.part)))
    return paths


_PYTHON_RUNNERS = ("uv run", "poetry run", "pdm run", "pipenv run", "hatch run")
_RUNNING = (
    "--frozen --locked --no-sync --offline --extra --all-extras --group --dev --no-dev --package --quiet --module"
)
_MODULE_OPTIONS = {"python": "-m -u -B -W -I", "coverage": "-m --source --branch --append -p"}


@Entry(
    ALLOW,
    "Runners",
    """Starting routine work through `npx`, `uv run`, `bundle exec` and their kin, with tools that the project has
    installed.""",
    hits=("uv run ruff check", "pnpm exec eslint src", "env CI=1 npm test", "python -m json.tool package.json"),
    misses=(
        "npx -y jest",
        "npx ls",
        "uv run --with x pytest",
        "uvx ruff check",
        "env LD_PRELOAD=x npm test",
        "sudo npm test",
    ),
)
def runners(step: Step, review: Review) -> str | None:
    """What is started is judged on its own; this clears only the starting."""
    if step.name in ("source", ".") and len(step.operands) == 1 and step.verb.endswith("/bin/activate"):
        return _activation(step, review)
    if step.part.sketch[:1] == ["export"] and step.operands:
        step.only("")
        for word in step.operands:
            check_assignment(word, step)
        return "read"
    if not step.is_genuine or not step.children:
        return None
    started = step.children[0].sketch[0] if step.children[0].argv else ""
    if step.name in ("env", "cross-env"):
        step.only("")
        for word in step.operands[: -len(step.children[0].argv) or None]:
            check_assignment(word, step)
    elif step.name in _MODULE_OPTIONS and step.has("-m"):
        _check_module(step, review, started)
        return "read"
    elif step.starts(*_PYTHON_RUNNERS, "bundle exec"):
        step.only(_RUNNING)
    elif step.starts("npx", "bunx", "bun x", *(f"{manager} exec" for manager in NODE_MANAGERS)):
        step.only(WORKSPACE_OPTIONS + " --no --no-install")
        if started not in JAVASCRIPT_TOOLS:
            raise Unsure(f"it may download {started} and run it")
    else:
        return None
    review.folder(step.part)
    return "read"


def _activation(step: Step, review: Review) -> str:
    """A virtual environment in the project only puts its own tools first on the path."""
    path = review.world.real(step.verb, review.folder(step.part))
    is_environment = review.world.kind(path.removesuffix("bin/activate") + "pyvenv.cfg")
    if not (is_environment and review.rulebook.holds((path,))) or any(
        is_under(written, parent(path)) for written in review.written()
    ):
        raise Unsure(f"{step.verb} is not an untouched virtual environment of the project's")
    return "read"


def _check_module(step: Step, review: Review, module: str) -> None:
    step.only(_MODULE_OPTIONS[step.name])
    if "." in "".join(step.values("-W")):
        raise Unsure("its -W option imports a module")
    is_known = module in PYTHON_TOOLS or module in ("pip", "json.tool")
    if not is_known or review.agent_wrote(join(step.part.cwd or "/", module.partition(".")[0] + ".py")):
        raise Unsure(f"the module {module} is not known to be routine")
