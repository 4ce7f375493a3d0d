import pytest

from sekisho.effects.parts import READ_ONLY
from sekisho.programs.model import Program


def test_an_entry_that_only_reads_must_say_what_its_operands_are():
    with pytest.raises(TypeError, match="operands"):
        Program("viewer", kind=READ_ONLY)
    with pytest.raises(TypeError, match="no field operand"):
        Program("viewer", operand=[])
