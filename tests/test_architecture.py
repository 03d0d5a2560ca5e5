"""Imports run one way: a module may import only from its own layer and those above it in this list."""

import ast
from pathlib import Path

import pytest

import mapteach_opt

PACKAGE = Path(mapteach_opt.__file__).parent
LAYERS = [
    "errors vocabulary limits clock kernels workers",
    "classes",
    "linear problem inequalities",
    "checking",
    "backends",
    "run quantities",
    "combinatorial",
    "modelling constraints",
    "routes",
    "result wording job sharing solving",
    "files learners",
    "exporting verification experiments",
    "pictures",
    "cli __main__",
]
LAYER_OF = {name: number for number, names in enumerate(LAYERS) for name in names.split()}
# Objects that offer a later layer's work on themselves, and import it when that is first asked for.
CONVENIENCES = {"_repr_html_", "learner"}
MODULES = sorted(path for path in PACKAGE.rglob("*.py") if path.name != "__init__.py")


def imports(node):
    if isinstance(node, ast.FunctionDef) and node.name in CONVENIENCES:
        return
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    if isinstance(node, ast.Import | ast.ImportFrom):
        yield node
    for child in ast.iter_child_nodes(node):
        yield from imports(child)


def areas_imported_by(path):
    """The package's own areas, and the libraries, that a module imports."""
    folder = path.relative_to(PACKAGE).parts[:-1]
    own, libraries = set(), set()
    for node in imports(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            libraries |= {alias.name for alias in node.names}
        elif not node.level:
            libraries.add(node.module)
        else:
            own.update([*folder[: len(folder) + 1 - node.level], *(node.module or "").split(".")][:1])
    return own - {""}, libraries


def area(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def test_imports_run_one_way():
    backwards = [
        f"{path.relative_to(PACKAGE)} imports {imported}"
        for path in MODULES
        for imported in areas_imported_by(path)[0]
        if LAYER_OF[imported] > LAYER_OF[area(path)]
    ]
    assert backwards == []


def test_only_the_back_ends_talk_to_solvers():
    solvers = ("ortools.sat", "pulp", "highspy", "pysat")
    users = {area(path) for path in MODULES if any(name.startswith(solvers) for name in areas_imported_by(path)[1])}
    assert users == {"backends"}


def test_verification_shares_no_algorithm_with_what_it_checks():
    imported = set().union(*(areas_imported_by(path)[0] for path in MODULES if area(path) == "verification"))
    assert not imported & {"combinatorial", "modelling", "routes"}


@pytest.mark.parametrize("name", mapteach_opt.__all__)
def test_every_public_name_exists(name):
    assert callable(getattr(mapteach_opt, name))
