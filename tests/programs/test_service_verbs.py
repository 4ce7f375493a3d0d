"""What the command lines of services share."""

from programs.harness import entries, programs

from sekisho.programs.service_verbs import HELP, LONG_HELP, VERSION


def test_a_program_that_is_cleared_for_its_help_or_version_checks_that_nothing_else_is_asked():
    options = {program: [option for entry in entries(program) for option in entry.options] for program in programs()}
    relying = [program for program in options if not {HELP, LONG_HELP, VERSION}.isdisjoint(options[program])]
    assert relying
    assert [program.names for program in relying if not program.check] == []
