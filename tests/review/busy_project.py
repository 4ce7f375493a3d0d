"""The sample project as it is in the middle of someone's work."""

TOOLS = """jest vitest mocha typescript eslint prettier vite next esbuild tsup rimraf turbo nx cypress @playwright/test
    @biomejs/biome""".split()


def put_to_work(project):
    """Declare some tools, make a commit, and leave a stash and changes of the user's that are in no commit."""
    project.write("package.json", {"devDependencies": dict.fromkeys(TOOLS, "1")})
    project.write("deleted.py", "x\n")
    project.git("add", "README.md", "package.json", "notes.txt", "src/app.py", "src/util.py", "docs", "deleted.py")
    project.git("commit", "-qm", "Start")
    project.write("notes.txt", "put aside\n")
    project.git("stash", "-q")
    for name in ("src/app.py", "notes.txt", "deleted.py"):
        project.write(name, "my work\n")
    return project
