"""The bash parser refuses deep nesting by its own limit, before Python's recursion limit is reached."""

import pytest

from sekisho.syntax.bash.lexer import MAX_DEPTH, TooDeep
from sekisho.syntax.bash.parser import parse


# The first form takes the most Python frames for each level.
@pytest.mark.parametrize(
    ("opener", "closer"),
    [('! a=("$(', ')")'), ("echo $(", ")"), ("( ", " )"), ("a${x:-", "}"), ("if a; then ", "; fi")],
)
def test_nesting_is_read_up_to_the_limit_and_refused_past_it(opener, closer):
    assert parse(opener * MAX_DEPTH + "ls" + closer * MAX_DEPTH).commands
    with pytest.raises(TooDeep):
        parse(opener * (MAX_DEPTH + 1) + "ls" + closer * (MAX_DEPTH + 1))
