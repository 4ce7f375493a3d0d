"""A walk that rules guide finds all that a full walk does, and looks only where a rule can match."""

import random

import pytest

from sekisho import World
from sekisho.disk import globs
from sekisho.disk.pathset import PathSet, Pattern
from sekisho.disk.walk import Excluding, Filtered, Ignoring, Pathspec, Tree

PATTERNS = """.env .env* !.env.example *.pem *KEY* src/** /src/*.py **/api/** secrets secrets/ ~/.ssh/** //**/data.txt
    ../other/** docs/*.m? [a-k]*.py *e*m* * !src packages/*/index.js other-link/** ÉTÉ.txt /build/ ?""".split()


class Counting(World):
    def __init__(self, environ):
        super().__init__(environ)
        self.listed = []

    def entries(self, folder):
        self.listed.append(folder)
        return super().entries(folder)


def rules_of(project, patterns):
    return project.gate(deny=[f"Read({pattern})" for pattern in patterns]).rulebook.for_tool("Read")[0].reads


def test_a_guide_loses_no_match(project):
    project.write("docs/e\u0301te\u0301.txt", "x")
    project.write(".gitignore", "build\n")
    (project.app / "src/again").symlink_to("../other-link")
    (project.app / "src/home").symlink_to(project.home)
    project.git("add", ".")
    rng, app, world = random.Random(1), str(project.app), project.world()
    found = 0
    for _ in range(500):
        patterns = [*rng.sample(PATTERNS, rng.randint(1, 3)), "/none"]
        rules, follows, contents_only = rules_of(project, patterns), rng.random() < 0.5, rng.random() < 0.5
        trees = [Tree(follows), Excluding(follows, ["api"]), Filtered(follows, [(True, "*.p*")], ["docs"])]
        tree = rng.choice([*trees, Ignoring(follows, app, []), Pathspec(app, None, [], False)])
        trail = world.trail(rng.choice([".", "src", "other-link", "src/again", "..", "secrets"]), app)
        expected = {
            name
            for name, paths, kind in tree.reached(world, trail)
            if (kind == "file" or not contents_only) and rules.banning(paths, kind == "folder")
        }
        assert {name for name, _ in rules.matches_under(world, trail, tree, contents_only)} == expected, patterns
        found += bool(expected)
    assert found > 100


@pytest.mark.parametrize(
    ("pattern", "folders"),
    [("~/.ssh/**", []), ("/packages/api/*.js", ["", "/packages", "/packages/api"]), ("/*.md", [""])],
)
def test_only_folders_where_a_rule_can_match_are_listed(project, pattern, folders):
    world = Counting(project.env)
    list(rules_of(project, [pattern]).matches_under(world, [str(project.app)], Tree(), True))
    assert world.listed == [f"{project.app}{folder}" for folder in folders]


def test_a_name_meets_only_the_wildcards_that_it_could_fit(monkeypatch):
    tried = []
    matcher = globs.matcher

    def counting(pattern):
        return lambda name: tried.append(pattern) or matcher(pattern)(name)

    monkeypatch.setattr(globs, "matcher", counting)
    patterns = PathSet(Pattern(f"*sec{number}*", "/") for number in range(1000))
    assert patterns.guide(["/app"]).among(["a.py", "my-sec42.txt", "second"]) == ["my-sec42.txt"]
    assert patterns.match("/app/my-sec42.txt")
    assert sorted(tried) == ["*sec4*", "*sec42*"]


def test_a_project_of_200_000_files_is_not_too_many(project):
    class Large(World):
        def entries(self, folder):
            if folder.endswith("/docs"):
                return [(f"d{number}", self.kind(folder)) for number in range(200)]
            return files if "/docs/" in folder else World.entries(self, folder)

    files = [(f"f{number}.md", project.world().kind(f"{project.app}/README.md")) for number in range(1000)]
    project.world = lambda: Large(project.env)
    assert project.verdict("grep -r x docs", deny=["Read(.env)"]) == "allow"
