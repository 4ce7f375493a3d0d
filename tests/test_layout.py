"""Rules that hold for the whole source."""

import graphlib
import re
from pathlib import Path

import grimp
import pytest

import sekisho


def test_no_file_imports_another_that_imports_it():
    graph = grimp.build_graph("sekisho", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as cycle:
        pytest.fail(" <- ".join(cycle.args[1]))
    assert len(imports) > 100


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, which Debian 12 has, matches `(?:...)*+` wrongly. `(?>(?:...)*)` means the same."""
    possessive = re.compile(r"(?<!\\)(?:\)|\{_?[A-Z_]+\})(?:[*+?]|\{+[0-9,]+\}+)\+")
    files = Path(sekisho.__file__).parent.rglob("*.py")
    assert [path.name for path in files if possessive.search(path.read_text("utf-8"))] == []
