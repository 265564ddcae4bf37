"""The rules of docs/architecture.md that import-linter cannot hold."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import svm_oracle
from svm_oracle.problem.kernels import KERNELS
from svm_oracle.problem.tasks import TASKS

ROOT = Path(svm_oracle.__file__).parent
TREES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_bytes()
    )
    for path in ROOT.rglob("*.py")
}
# The checker shares nothing, so it keeps its own names.
OURS = {name: tree for name, tree in TREES.items() if not name.startswith("proof")}
ENGINE_FACE = {"engine.solve", "engine.reference", "engine.piecewise.reference"}
MOST_IN_A_FOLDER = 16


def imports_of(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("svm_oracle."):
            module = node.module.removeprefix("svm_oracle.")
            yield from (
                f"{module}.{each.name}" if f"{module}.{each.name}" in TREES else module for each in node.names
            )


def constants_tested(node):
    """Those that a comparison, a `case` or an `endswith` branches on."""
    is_affix = isinstance(node, ast.Call) and getattr(node.func, "attr", "") in {"startswith", "endswith"}
    if isinstance(node, ast.Compare | ast.MatchValue) or is_affix:
        yield from (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))


def test_only_the_records_know_the_names_of_tasks_and_kernels():
    names = {*TASKS, *KERNELS, "svc", "svr"}
    found = {
        f"{module}:{node.lineno}"
        for module, tree in OURS.items()
        for node in ast.walk(tree)
        if names.intersection(constants_tested(node))
    }
    assert sorted(found) == []


def test_a_type_has_one_meaning():
    homes = defaultdict(list)
    for module, tree in OURS.items():
        for node in tree.body:
            target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", None)
            name = node.name if isinstance(node, ast.ClassDef) else getattr(target, "id", "")
            if name[:1].isupper() and not name.isupper():
                homes[name].append(module)
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}


def test_other_parts_use_only_the_face_of_the_engine():
    found = {
        (module, imported)
        for module, tree in OURS.items()
        for imported in imports_of(tree)
        if imported.startswith("engine.") and not module.startswith("engine") and imported not in ENGINE_FACE
    }
    assert sorted(found) == []


def test_no_modules_import_each_other_in_a_circle():
    order = TopologicalSorter(
        {module: set(imports_of(tree)) for module, tree in TREES.items()}
    ).static_order()
    assert set(order) == set(TREES)


@pytest.mark.parametrize(
    "folder", sorted(path.parent for path in ROOT.rglob("__init__.py")), ids=lambda path: path.name
)
def test_a_folder_can_be_taken_in_at_a_glance(folder):
    assert len([path for path in folder.glob("*.py") if path.name != "__init__.py"]) <= MOST_IN_A_FOLDER
