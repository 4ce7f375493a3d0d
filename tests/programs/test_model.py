import pytest

from sekisho.analysis.calls import analyse_bash
from sekisho.effects.line import Setting
from sekisho.effects.parts import OTHER, READ_ONLY
from sekisho.programs.catalogue import Catalogue
from sekisho.programs.model import Program


def test_an_operand_that_a_reader_does_not_explain_needs_a_rule_and_may_be_a_file(project):
    catalogue = Catalogue([Program("viewer", kind=READ_ONLY)])
    setting = Setting(str(project.app), str(project.app), project.world().for_decision(), catalogue)
    alone, with_operand = analyse_bash("viewer; viewer .env", setting).parts
    assert (alone.kind, with_operand.kind, with_operand.mentions) == (READ_ONLY, OTHER, [".env"])


def test_a_misspelt_field_is_an_error():
    with pytest.raises(TypeError, match="no field operand"):
        Program("viewer", operand=[])
