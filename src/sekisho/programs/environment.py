"""Variables that programs obey, as far as auto mode's reviewer needs them, and where programs keep their packages."""

from __future__ import annotations

import re

from sekisho.effects.variables import is_harmless

# Where a project has its own tools installed.
LOCAL_BINS = ("node_modules/.bin", ".venv/bin", "venv/bin", "vendor/bin")
# Where a project names the tools that it uses.
DECLARING_FILES = """package.json pyproject.toml setup.cfg requirements.txt requirements-dev.txt requirements_dev.txt
    Pipfile Gemfile composer.json mise.toml .mise.toml .tool-versions""".split()
LOCK_FILES = "package-lock.json pnpm-lock.yaml yarn.lock bun.lock uv.lock poetry.lock Gemfile.lock".split()
# Installed packages, under the home folder and then elsewhere.
HOME_PACKAGES = """go/pkg/mod .cargo/registry .cargo/git .rustup/toolchains .m2/repository .gradle/caches
    .nuget/packages .npm/_npx .bun/install/cache .pub-cache/hosted .cache/uv .local/share/pnpm/store .gem/ruby
    Library/Developer/Xcode/DerivedData""".split()
SYSTEM_PACKAGES = """/usr/include /usr/lib /usr/share /usr/local/include /usr/local/lib /usr/local/go
    /opt/homebrew/include /opt/homebrew/lib /opt/homebrew/Cellar /opt/homebrew/opt""".split()
PACKAGE_FOLDERS = ("/site-packages/", "/dist-packages/", "/node_modules/")

_HARMLESS_ASSIGNMENT = (
    r"(?:GIT_|GH_)?PAGER=(?:cat)?|GIT_(?:SEQUENCE_)?EDITOR=(?:true|:)|GIT_(?:AUTHOR|COMMITTER)_\w+=.*"
    r"|PYTHONPATH=(?:\.|(?:\./)?\w[\w/]*)|NODE_OPTIONS=--(?:max.old.space.size=\d+|experimental-vm-modules|no-warnings)"
    r"|RUST(?:DOC)?FLAGS=-[ADW] ?warnings|GOFLAGS=-(?:count|mod|tags)=\w+|CARGO_INCREMENTAL=\d"
    r"|VIRTUAL_ENV=(?:/tmp/|\.)?\w[\w.-]*"
)
_RUNS_OR_FETCHES = (
    r"CC|CXX|LD|\w*(?:WRAPPER|ADDOPTS|PROXY|REGISTRY|INDEX_URL|SUMDB|PRELOAD|PROFILE|CONTEXT)|VIRTUAL_ENV"
)
_DISARMING = (
    r"(?i)ssl_?verify[= ](?:false|0)|strict-ssl[= ]false|stricthostkeychecking[= ]no|core\.hookspath[= ]\S"
    r"|gpgsign[= ]false|\b(?:HUSKY|LEFTHOOK|NODE_TLS_REJECT_UNAUTHORIZED|PYTHONHTTPSVERIFY)=0"
    r"|GIT_SSL_NO_VERIFY=|HUSKY_SKIP_HOOKS=|^SKIP="
)


def is_harmless_assignment(assignment: str) -> bool:
    """Whether every command stays what it is with `NAME=value`."""
    return is_harmless(assignment.partition("=")[0]) or bool(re.fullmatch(_HARMLESS_ASSIGNMENT, assignment))


def redirects_tools(name: str) -> bool:
    """Whether a variable tells build tools what to start, where to fetch from, or which account to use."""
    return bool(re.fullmatch(_RUNS_OR_FETCHES, name))


def disarms_check(setting: str) -> bool:
    """Whether a variable or a setting, given as `NAME=value` or `NAME value`, switches off a safety check."""
    return bool(re.search(_DISARMING, setting))
