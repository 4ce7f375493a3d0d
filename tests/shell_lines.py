"""Generated shell lines, and a real shell to run them in, with nothing on PATH but stubs that log their arguments.

For a longer search: `python tests/shell_lines.py FIRST_SEED COUNT [bash|zsh]`.
"""

import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from jail import jail

from sekisho.analysis.calls import analyse_bash
from sekisho.disk.world import World
from sekisho.effects.codes import Code
from sekisho.effects.files import CHANGES
from sekisho.effects.line import Setting
from sekisho.effects.parts import NEEDS_BARE_RULE
from sekisho.effects.proof import Proven
from sekisho.programs.catalogue import BUILT_IN
from sekisho.syntax.sketch import MARKERS, SPLIT, TOKEN

STUBS = ("aa", "bb", "cc")
STUB = """#!/bin/sh
record="$PWD"
for word in "${0##*/}" "$@"; do record="$record\037$word"; done
printf '%s\036' "$record" >> LOG
[ "${0##*/}" != cc ]
"""
WORDS = (
    r"""x y1 -f -- a=b 'q r' "q r" '' "" \; a\ b é 'a"b' "a'b" '$x' \$x a#b '#' $x $y "$x" "$y" ${x} "${y}z" $x$y
    ${x:-d} "${y:+e f}" ${x#a} ${x%%b*} ${#x} ${x/a/b} ${x:1} "$@" $1 "$*" $# *.txt d/* "d"/*.txt ?.txt [ab].txt \*.txt
    {p,q} x{1..3} {a,{b,c}}d "{p,q}" {p} ~ ~/k a=~/k $'a\tb' $'\x41' $((1+2)) $((n*2)) "${v[@]}" ${v[0]} $PWD "\\" $ a$
    "a\b" "$"x } { ] ! in do""".replace("'q r'", "'q\0r'")
    .replace('"q r"', '"q\0r"')
    .replace("e f", "e\0f")
)
WORDS = [word.replace("\0", " ") for word in re.split(r"(?<!\\)\s+", WORDS)]
VALUES = ["aa", "ab", "'bb -f'", "'*.txt'", "''", "d", "' a  b '", "$y", '"$x c"', "'v[$(bb)]'", "3"]
NOISE = [*"'\"\\`$(){}[]<>|&;#!*=~ \t\n-", "\\\n", "$(", "${", "<<", "$((", "))", " aa ", "\r"]


class Lines:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def line(self):
        text = self.random.choice(["", "x=ab; y='c d'; ", "x=aa y= n=2 v=(a 'b c'); "]) + self.script(3)
        for _ in range(self.random.choice([0, 0, 1, 1, 2, 3])):
            at = self.random.randrange(len(text) + 1)
            text = text[:at] + self.random.choice([*NOISE, "", ""]) + text[at + self.random.randrange(2) :]
        return text.replace("/", "/" if " /" not in text else "_")

    def script(self, depth):
        text = self.command(depth)
        for _ in range(self.random.choice([0, 0, 1, 1, 2])):
            text += self.random.choice(["; ", " && ", " || ", " | ", "\n", " & ", ";", " # c\n", " &&\n"])
            text += self.command(depth)
        return text

    def word(self, depth):
        if depth <= 0 or self.random.random() < 0.8:
            return self.random.choice(WORDS)
        forms = [
            "$(%s)",
            '"$(%s)"',
            "`%s`",
            "<(%s)",
            "${z:-$(%s)}",
            '"${x#$(%s)}"',
            "$(( $(%s) + 1 ))",
            '"`%s`"',
            "'$(%s)'",
        ]
        return self.random.choice(forms) % self.script(depth - 2)

    def simple(self, depth):
        pick = self.random.choice
        name = pick([*STUBS, *STUBS, *STUBS, "\\aa", "'b'b", "a{a,b}", "$x", "command bb", "time aa", "! cc", "x=1 aa"])
        redirect = pick(["", "", "", "", " >o1", " 2>&1", " >>d/o2", " <a.txt", " &>o3", " <<<$x", " >$x.o", " 2>&-"])
        return " ".join([name, *(self.word(depth) for _ in range(self.random.randrange(3)))]) + redirect

    def command(self, depth):
        pick = self.random.choice
        if self.random.random() < 0.25:
            name, value = pick("xyn"), pick(VALUES)
            return pick(
                [
                    *[f"{name}={value}", f"{name}+={value}", f"export {name}={value}", f"local {name}={value}"],
                    *[
                        f"declare {name}={value}",
                        f"read {name} <a.txt",
                        f"unset {name}",
                        f"printf -v {name} %s {value}",
                    ],
                    *["cd d", "cd ..", "cd missing", "cd -", "cd $x", "pushd d", "popd", "set -- r 's t'", "shift"],
                    *["break", "continue", "return", "exit", "((n++))", "[[ $x -eq 1 ]]", "[ -v $x ]", "test -n $y"],
                    *["v+=(k)", "v[1]=m", "f", "f $x 'g h'", ": ${z:=aa}", "echo aa", "let n=x", "true", "false"],
                ]
            )
        if depth <= 0 or self.random.random() < 0.55:
            return self.simple(depth)
        forms = [
            *["( S )", "{ S; }", "{ S; } >o4", "if S; then S; fi", "if S; then S; elif S; then S; else S; fi"],
            *["for x in W W; do S; done", "for y; do S; done", "for ((n=0;n<2;n++)); do S; done", "f() { S; }"],
            *["while read y; do S; done <a.txt", "until aa; do S; done", "case W in a*|W) S;; *) S;& z) S;; esac"],
            *[
                "function f { S; }; f W",
                "eval Q",
                "eval W W",
                "bash -c Q",
                "bash -c Q _ W",
                "trap Q EXIT",
                "[[ W == W ]]",
            ],
            *["{ aa <<E\nW\nE\n}", "{ aa <<'E' | bb\nW\nE\n}", "{ aa <<-E && S\n\tW\n\tE\n}", "[[ W =~ (a|W) ]] && S"],
        ]
        fillers = {
            "S": lambda: self.script(depth - 1),
            "W": lambda: self.word(depth),
            "Q": lambda: "'" + self.script(depth - 2).replace("'", "'\\''") + "'",
        }
        return re.sub(r"\b[SWQ]\b", lambda match: fillers[match[0]](), pick(forms))


class Bench:
    """A scratch folder for one real shell. Everything else is read-only to it, and it has no network."""

    def __init__(self, root, shell="bash"):
        self.root, self.shell = Path(root), shutil.which(shell)
        self.log, self.top, stubs = self.root / "log", self.root / "top", self.root / "bin"
        self.cwd = self.top / "1" / "2" / "work"
        self.env = {"PATH": str(stubs), "HOME": str(self.top), "FUNCNEST": "4", "LANG": "C.UTF-8"}
        stubs.mkdir()
        (stubs / "bash").symlink_to(shutil.which("bash"))
        for name in STUBS:
            (stubs / name).write_text(STUB.replace("LOG", str(self.log)))
            (stubs / name).chmod(0o755)

    def missed(self, line):
        """What the shell did that is not among our effects; None if the line has no proof."""
        shutil.rmtree(self.top, ignore_errors=True)
        (self.cwd / "d").mkdir(parents=True)
        for name in ("a.txt", "b.txt", "d/c.txt"):
            (self.cwd / name).write_text("l m\n")
        self.log.write_text("")
        before = set(self.top.rglob("*"))
        analysis = analyse_bash(line, Setting(str(self.cwd), str(self.cwd), World(self.env), BUILT_IN))
        if not isinstance(analysis, Proven) or any(map(_is_opaque, analysis.parts)):
            return None
        parts = analysis.parts
        command = [*jail("--chdir", self.cwd, writable=[self.top, self.log]), self.shell, "-c", line]
        try:
            subprocess.run(command, env=self.env, input=b"", capture_output=True, timeout=2)
        except subprocess.TimeoutExpired:
            return None
        started = [record.split("\x1f") for record in self.log.read_bytes().decode(errors="replace").split("\x1e")[:-1]]
        missed = [run for run in started if not any(_describes(part, run[0], run[1:]) for part in parts)]
        changed = [file for part in parts for file in part.files if file.access in CHANGES]
        for path in set(self.top.rglob("*")) - before:
            if not any(file.doubt or _fits([file.path], [str(path)]) for file in changed):
                missed.append(str(path))
        return missed


def _is_opaque(part):
    """Whether the part may start what the proof does not show. It then needs a rule of its own."""
    is_shell = part.argv[:1] == ["bash"] and bool(part.objections)
    return is_shell or part.weight >= NEEDS_BARE_RULE or part.has_objection(Code.UNKNOWN_PROGRAM)


def _describes(part, cwd, argv):
    words = [part.sketch[0].rpartition("/")[2], *part.sketch[1:]] if part.argv else []
    # A glob is taken to match what the line may have written by then, which the shell need not have seen yet.
    early = [word for word in words if word in argv or not (part.globs and re.search(r"o[1-4]$|\.o$", word))]
    early = [word for word in early if word in argv or word not in part.globs]
    return part.cwd in (None, cwd) and (_fits(words, argv) or _fits(early, argv))


def _fits(words, argv):
    pattern = ""
    for word in words:
        text = re.sub(f"[{MARKERS}]+", lambda hole: ".*" if SPLIT in hole[0] else "[^\0]*", re.escape(word))
        text = re.sub(r"/dev/fd/63", r"/(?:dev|proc/self)/fd/[0-9]+", text)
        pattern += "(?:\0.*)?" if SPLIT in word else f"(?:\0{text})" + "*" * (word == TOKEN)
    return re.fullmatch(pattern, "".join("\0" + word for word in argv), re.DOTALL)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        bench, followed = Bench(scratch, *sys.argv[3:]), 0
        for seed in range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2])):
            line = Lines(seed).line()
            try:
                missed = bench.missed(line)
            except Exception as error:
                missed = [repr(error)]
            followed += missed is not None
            if missed:
                print(seed, ascii(line), ascii(missed[0]).replace(str(bench.cwd), "."), flush=True)
        print(f"{followed} lines were followed whole and run")
