"""Whole shell lines for `test_promise.py`, mostly of the syntax that the prover follows and of real programs.

A form is text with slots such as `«file»`. Each slot is filled with one of the forms of that name.
"""

import random
import re
import shlex

from sekisho.programs.catalogue import BUILT_IN

READERS = """cat head tail wc sort uniq cut nl tac rev paste od base64 md5sum cmp diff ls stat du realpath grep
    rg""".split()
EDITORS = "mkdir touch rm rmdir cp mv".split()
ENDLESS = ("-f", "-F", "--follow", "--retry", "--pid")


def _forms(text):
    """Forms are separated by `¦` or a line break. `⏎` is a line break inside one."""
    return [form.strip().replace("⏎", "\n") for form in re.split("[¦\n]", text) if form.strip()]


FORMS = {
    "name": ["x", "x", "x", "y", "y", "CI", "LANG", "MATCH", "REPLY", "COLUMNS"],
    "inside": _forms(r"""a.txt ¦ a.txt ¦ b.txt ¦ B.txt ¦ d ¦ d/ ¦ d/a.txt ¦ d/sub ¦ d/sub/c.txt ¦ e ¦ . ¦ list ¦ new
        new ¦ new/a.txt ¦ d/new ¦ in-link ¦ deep-link ¦ deep-link/../a.txt ¦ d/sub/up-link ¦ 'q r' ¦ é.txt ¦ ./-n
        missing ¦ c.txt ¦ sub ¦ up-link ¦ up-link/a.txt ¦ ../app/a.txt ¦ - ¦ /dev/stdin ¦ /dev/null"""),
    "risky": _forms(r""".. ¦ ../a.txt ¦ ../a.txt ¦ ../../a.txt ¦ ../out ¦ ../out/o.txt ¦ e/dir-link ¦ e/dir-link/o.txt
        e/file-link ¦ e/dir-link/../a.txt ¦ deep-link/../../a.txt ¦ ~ ¦ ~/a.txt ¦ dir-link/o.txt ¦ file-link"""),
    "glob": _forms(r"""*.txt ¦ ./*.txt ¦ d/* ¦ [ab].txt ¦ [b].txt ¦ ?.txt ¦ n* ¦ ./* ¦ * ¦ */ ¦ */*.txt ¦ e/*/*
        .*/a.txt ¦ d/**/*.txt ¦ */../../* ¦ ../out/* ¦ [a-z]*-link ¦ {a,b}.txt
        {d,e}/* ¦ d/{a.txt,} ¦ up-link/*"""),
    "variable": _forms(r"""$«name» ¦ "$«name»" ¦ "$«name»" ¦ ${«name»} ¦ "${«name»:-a.txt}" ¦ ${«name»-..}/a.txt
        "${«name»:+d/}a.txt" ¦ "${«name»%.*}.txt" ¦ "${«name»#*/}" ¦ "${«name»%/*}" ¦ ./$«name» ¦ $«name»/a.txt
        "$1" ¦ $1 ¦ $2 ¦ "$@" ¦ "$PWD" ¦ $PWD/«inside» ¦ "$OLDPWD"/a.txt ¦ ${#«name»} ¦ a$?.txt ¦ $((1+1))"""),
    "substitution": _forms(r"""$(pwd)/«inside» ¦ "$(pwd -P)"/«risky» ¦ $(cd «file»; pwd) ¦ $(seq 2) ¦ <(«script»)
        "$(wc -l <«file»)" ¦ $(cat <<<«value») ¦ "$(cat <<<«value» «redirect»)" ¦ "$(«simple» | cat <<<«value»)"
        $(⏎pwd >(«simple»))/a.txt ¦ "`pwd`" ¦ "$(cat <<E⏎«inside»⏎E⏎)" ¦ $(«names») ¦ $(«names»)"""),
    "file": ["«inside»"] * 10 + ["«risky»", "«glob»", "«glob»", "«variable»", "«variable»", "«substitution»"],
    "value": ["«inside»"] * 4
    + _forms(r"""«risky» ¦ «risky» ¦ '' ¦ 1 ¦ 'a.txt ../a.txt' ¦ '[b].txt' ¦ '*.txt' ¦ -r ¦ x ¦ «variable» ¦ "$TOKEN"
        'path[$(planted)]' ¦ «substitution» ¦ cat"""),
    "text": _forms("""x ¦ «value» ¦ «value» ¦ «file» ¦ «glob» ¦ "$(«script»)" """),
    "redirect": _forms(r"""<«file» ¦ <«file» ¦ 2>&1 ¦ 2>/dev/null ¦ >/dev/null ¦ >&2 ¦ >&- ¦ <<<«value» ¦ 3<<<«value»
        <<<«value» «redirect» ¦ «output» ¦ «output»"""),
    "output": [">/dev/null"],
    "simple": ["«program»"] * 5 + ["«program» «redirect»", "«prefix» «program»", "«builtin»", "«builtin» «redirect»"],
    "prefix": _forms(
        "timeout 2 ¦ nice ¦ command ¦ time ¦ ! ¦ CI=«value» ¦ LANG=«value» ¦ COLUMNS=«value» ¦ stdbuf -oL"
    ),
    "program": ["«reader»"] * 5
    + _forms(r"""cat «file» ¦ cat «file» ¦ cat «variable» ¦ cat «variable» ¦ cat ¦ echo «text» ¦ echo «glob»
        printf '%s\n' «text» ¦ printf '%s %d\n' «value» «value» ¦ true ¦ false ¦ : ¦ sed -n 1p «file» ¦ grep -r x «file»
        grep -R x «file» ¦ awk '{print $1}' «file» ¦ jq -R . «file» ¦ «variable» «file» ¦ «find»
        «find» -exec «started» {} + ¦ «find» -exec «started» {} \; ¦ «names» | «xargs» ¦ «names» | sort | «xargs»
        «find» -print0 | xargs -0 «started» ¦ «shell» -c «quoted» ¦ «shell» -c «quoted» _ «file» «variable»"""),
    "find": _forms("""find «file» ¦ find «file» -type f ¦ find . -name '*.txt' ¦ find d -name 'c*' ¦ find -L «file»
        find «file» -maxdepth 1 -type f ¦ find . -name new"""),
    "names": ["«find»"] * 3 + _forms("ls ¦ ls «file» ¦ grep -rl x «file» ¦ rg -l x «file» ¦ rg --files «file»"),
    "xargs": _forms("xargs «started» ¦ xargs -n1 «started» ¦ xargs -I{} «started» {} ¦ xargs -r «started» «redirect»"),
    "started": _forms("""cat ¦ wc -l ¦ grep x ¦ grep -r x ¦ ls ¦ echo ¦ head -1 ¦ sh -c 'cat "$1"' _ ¦ uniq"""),
    "shell": ["sh", "bash", "bash"],
    "builtin": _forms(r"""«name»=«value» ¦ «name»=«value» ¦ «name»=«value» ¦ «name»+=«value» ¦ export CI=«value»
        export CI ¦ unset «name» ¦ read -r «name» ¦ read «name» <list ¦ cd «folder» ¦ cd «folder» ¦ cd «folder»
        cd «file» ¦ cd - ¦ cd -P «folder» ¦ pushd «folder» ¦ popd ¦ set -- «file» «value» ¦ set -e ¦ break ¦ continue
        exit ¦ [ -f «file» ] ¦ test «value» = «value» ¦ [ -«test» «value» ] ¦ [[ -«test» «value» ]] ¦ wait
        [[ «value» =~ .* ]] ¦ [[ «value» -eq 1 ]] ¦ CI=«value» :"""),
    "test": list("nzdtvo"),
    "folder": _forms("d ¦ d ¦ d/sub ¦ sub ¦ e ¦ .. ¦ deep-link ¦ new ¦ missing ¦ ."),
    "command": ["«simple»"] * 14
    + ["«builtin»"] * 6
    + _forms("""( «script» ) ¦ { «script»; } ¦ { «script»; } «redirect» ¦ if «simple»; then «script»; fi
        if «script»; then «script»; else «script»; fi ¦ for «name» in «file» «value»; do «script»; done
        for x in «glob»; do «script»; done ¦ while read -r «name»; do «script»; done <list
        until «simple»; do «script»; break; done ¦ case «value» in a*) «script»;; *) «script»;; esac
        { «program» <<E⏎«text»⏎E⏎}"""),
    "script": ["«command»"] * 5
    + [f"«command»{joint}«script»" for joint in ("; ", "; ", " && ", " || ", " | ", "\n", " & ")],
    "line": _forms("""«script» ¦ «command»; «script» ¦ x=«value»; y=«value»; «script»; cat «variable»
        «name»=a.txt; x=«value»; «script» ¦ cd «folder»; «script»; cat «risky» ¦ cd d/sub && «script»
        x=«inside» y=«inside» CI=«inside» LANG=C MATCH=a.txt REPLY=b.txt; «script»; cat «variable»"""),
}
# What acceptEdits takes besides.
WITH_EDITS = FORMS | {
    "output": _forms(">«file» ¦ >>«file» ¦ &>«file» ¦ 2>«file» ¦ >new"),
    "program": FORMS["program"]
    + ["«editor»"] * 12
    + _forms("""mv «inside» «inside» ¦ mv «inside» «inside» ¦ cp -r «inside» «inside» ¦ cp «glob» «inside» ¦ mkdir new
        rm -r «inside» ¦ sed -i s/x/y/ «file» ¦ echo «text» «output» ¦ mv d/sub/up-link . ¦ touch «inside»"""),
}


class Lines:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.mode = self.random.choice(["default", "acceptEdits"])
        self.forms = FORMS if self.mode == "default" else WITH_EDITS

    def fill(self, slot, depth=0):
        if slot in ("reader", "editor"):
            form = self._catalogued(self.random.choice(READERS if slot == "reader" else EDITORS))
        elif slot == "quoted":
            return shlex.quote(self.fill("script", depth + 1))
        else:
            choices = self.forms[slot]
            form = self.random.choice(choices if depth < 7 or "«" not in choices[0] else choices[:1])
        return re.sub("«(.*?)»", lambda inner: self.fill(inner[1], depth + 1), form)

    def _catalogued(self, program):
        """The form of a command with a few of the harmless options that its entry lists."""
        spec = BUILT_IN.program(program)
        names = [name for name in spec.option_names if not spec.option(name).unsafe and name != "-NUM"]
        names = [name for name in names if program != "tail" or name not in ENDLESS]
        words = [program]
        for name in self.random.sample(names, min(len(names), self.random.choice([0, 0, 1, 1, 2]))):
            words += [name, *self.random.choices(["1", "1", "«file»"], k=spec.option(name).words)]
        if program in ("grep", "rg"):
            words.append("x")
        count = 2 if program in ("cp", "mv", "cmp", "diff") else self.random.choice([0, 1, 1, 1, 2])
        return " ".join(words + ["«file»"] * count)
