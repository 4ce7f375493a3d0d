"""The source has no import cycle among its files, counting imports inside functions too."""

import graphlib

import grimp
import pytest


def test_no_file_imports_another_that_imports_it():
    graph = grimp.build_graph("sekisho", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as cycle:
        pytest.fail(" <- ".join(cycle.args[1]))
    assert len(imports) > 100
