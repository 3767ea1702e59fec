"""Prints [importer, imported] for each import below a folder, as CPython's parser and path finder see it.

Arguments: the folder, then the entries of sys.path. No module of the project is run.
"""

import ast
import json
import sys
from importlib.machinery import PathFinder
from pathlib import Path

root, *search = sys.argv[1:]


def walk(parts, folders):
    """The files that importing these parts runs, and the folders of the last package."""
    files = []
    for part in parts:
        spec = PathFinder.find_spec(part, folders)
        if not spec:
            return files, []
        files += [spec.origin] if spec.origin else []
        folders = list(spec.submodule_search_locations or [])
    return files, folders


def listed_in_all(folders):
    for init in filter(Path.exists, (Path(folder, "__init__.py") for folder in folders)):
        for node in ast.parse(init.read_bytes()).body:
            if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
                yield from (item.value for item in ast.walk(node.value) if isinstance(item, ast.Constant))


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from walk(alias.name.split("."), search)[0]
        elif isinstance(node, ast.ImportFrom):
            start = [str(path.parents[node.level - 1])] if node.level else search
            if node.level and Path(start[0], "__init__.py").exists():
                yield str(Path(start[0], "__init__.py"))
            files, folders = walk(node.module.split(".") if node.module else [], start)
            yield from files
            names = [alias.name for alias in node.names]
            for name in listed_in_all(folders) if names == ["*"] else names:
                yield from walk([name], folders)[0]


sources = [path for path in Path(root).rglob("*.py") if ".venv" not in path.parts]
json.dump([[str(path), imported] for path in sources for imported in imported_by(path)], sys.stdout)
