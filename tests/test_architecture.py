import ast

import pytest
from conftest import ROOT

MAY_IMPORT = {
    "functions": set(),
    "inputs": set(),
    "render": set(),
    "analysis": {"functions"},
    "cli": {"functions", "inputs", "render", "analysis", "__version__"},
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"relative import in {path}"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_run_one_way(layer):
    paths = list((ROOT / "actcli" / layer).rglob("*.py"))
    assert len(paths) > 3
    for path in paths:
        for name in imports(path):
            package, _, rest = name.partition(".")
            if package == "actcli":
                assert rest.split(".")[0] in {layer, "common", *MAY_IMPORT[layer]}, (path, name)
            assert package not in ("click", "mpmath"), path
            assert package != "typer" or layer == "cli", path
            assert package not in ("rich", "matplotlib") or layer == "render", path
            is_internal = name.startswith(("typer.core", "typer.main", "typer._"))
            assert not is_internal or path.name == "parsing.py", path
