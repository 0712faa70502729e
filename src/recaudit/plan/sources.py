"""Fingerprint the code behind a step: a module, all that it imports, and the libraries' versions."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec, resolve_name
from pathlib import Path

# Libraries whose version can change a number or a figure.
LIBRARIES = {
    "numpy",
    "scipy",
    "pandas",
    "torch",
    "recbole",
    "optuna",
    "duckdb",
    "pymoo",
    "matplotlib",
    "seaborn",
}
INSTALLED = {"site-packages", "dist-packages"}


@dataclass(frozen=True)
class Code:
    digest: str
    checksums: dict[str, str]
    """By path, for the job to confirm that it runs the code that was planned."""


@cache
def library_version(name: str) -> str:
    return version(name).split("+")[0]


@cache
def roots(package: str) -> list[Path]:
    """The folders that hold a top-level package or module."""
    spec = None if package in sys.stdlib_module_names else find_spec(package)
    if spec is None:
        return []
    return [Path(folder).parent for folder in spec.submodule_search_locations or ([spec.origin] if spec.origin else [])]


@cache
def locate(module: str) -> Path | None:
    for root in roots(module.split(".")[0]):
        stem = root.joinpath(*module.split("."))
        for path in (stem / "__init__.py", stem.with_suffix(".py")):
            if path.is_file():
                return path
    return None


def statements(nodes: list[ast.AST]) -> Iterator[ast.AST]:
    """Like `ast.walk`, without descending into expressions."""
    for node in nodes:
        yield node
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            yield from statements(getattr(node, block, []))


@cache
def read(module: str, path: Path) -> tuple[str, frozenset[str]]:
    """A file's checksum, and every name that it imports, inside functions too."""
    source = path.read_bytes()
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    names = {package} if package else set()
    for node in statements([ast.parse(source, path)]):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names.update([base, *(f"{base}.{alias.name}" for alias in node.names)])
    return hashlib.md5(source, usedforsecurity=False).hexdigest(), frozenset(names)


@cache
def code(script: Path, *methods: str) -> Code:
    """`methods` are import paths. Installed third-party packages are not followed, but a method's own is."""
    modules = [method.partition(":")[0] for method in methods]
    own = {"recaudit", *(module.split(".")[0] for module in modules)}
    checksum, imports = read("", script)
    found, checksums, waiting = {"": checksum}, {str(script): checksum}, [*imports, *modules]
    while waiting:
        module = waiting.pop()
        package = module.split(".")[0]
        if package in LIBRARIES:
            found[package] = library_version(package)
        elif module not in found and (path := locate(module)) and (package in own or not INSTALLED & set(path.parts)):
            found[module], imports = read(module, path)
            checksums[str(path)] = found[module]
            waiting += imports
    return Code(hashlib.sha256(repr(sorted(found.items())).encode()).hexdigest(), checksums)
