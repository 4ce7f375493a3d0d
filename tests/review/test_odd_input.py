"""Whatever a call holds, a review gives a verdict and never an exception."""

from hypothesis import given
from hypothesis import strategies as st

from sekisho.programs.catalogue import BUILT_IN
from sekisho.review.guard import irreversible_harms

SPECS = list(BUILT_IN.every_spec())
WORDS = """'' - -- . .. / // src a:b : @ = {} * $X "$X" $(date) ~ ~/a /tmp/a -x --a=b -Da a=b .env https://a.example/
    ./a a/../.. '(' <notes.txt >a HEAD origin run test""".split()
CODE = """open() open(*a) getattr() getattr(a,b) a=a+a Path() os.system() subprocess.run([]) open('\\0') open('')
    sys.path.insert(0,'\\0') open('\\ud800','w') subprocess.run('\\0') x.open(**k) (lambda:0)() f'{a}' copy()""".split()


@given(st.randoms(use_true_random=False))
def test_no_arguments_make_a_review_fail(shared_busy_project, rng):
    gate = shared_busy_project.gate("auto")
    for spec in rng.sample(SPECS, 25):
        words = rng.choices(WORDS + [name for name in spec.option_names if "#" not in name], k=rng.randrange(4))
        decision = gate.check("Bash", {"command": " ".join([spec.key, *words])})
        assert decision.reason
        assert all(harm.why for harm in irreversible_harms(decision, gate.rulebook, gate.conversation))


@given(st.lists(st.sampled_from(CODE), max_size=4))
def test_no_code_makes_a_review_fail(shared_busy_project, lines):
    code = "\n".join(["import os, sys, subprocess", "from pathlib import Path", *lines])
    assert shared_busy_project.gate("auto").check("Bash", {"command": f"python3 - <<'E'\n{code}\nE"}).reason
