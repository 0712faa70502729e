"""Fingerprint the code behind a step: a module, all that it imports, and the libraries' versions."""

import ast
import hashlib
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from importlib.util import find_spec, resolve_name
from pathlib import Path

from recaudit.errors import InputError

INSTALLED = {"site-packages", "dist-packages"}
BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


@dataclass(frozen=True)
class Code:
    """All the code that a step can run."""

    digest: str
    checksums: dict[str, str]
    """The checksum of each source file, with which a job confirms that it ran the code that was planned."""
    libraries: dict[str, str]
    """The version of each imported library, by the name under which it is installed."""
    modules: list[str]
    """The names of the modules from outside recaudit that count by their source: the user's own."""


@dataclass(frozen=True)
class Module:
    """One source file."""

    checksum: str
    logic: str
    """A hash of its syntax tree, which has no comments, docstrings or layout."""
    docstrings: tuple[str, ...]
    reads_docstrings: bool
    imports: frozenset[str]
    """Every name that it imports, inside functions too."""


@cache
def distributions() -> Mapping[str, list[str]]:
    """Return the installed distributions by the top-level packages that they provide."""
    return packages_distributions()


@cache
def versions(package: str) -> dict[str, str]:
    """Return the version of each distribution that provides a top-level package, as scikit-learn does `sklearn`."""
    found = {}
    if package != "recaudit" and package not in sys.stdlib_module_names:
        # An editable install may not list its packages, but it usually bears their name.
        for name in distributions().get(package, [package]):
            with suppress(PackageNotFoundError):
                # A local suffix, such as torch's +cpu, names a build of the same release.
                found[name] = version(name).split("+")[0]
    return found


@cache
def roots(package: str) -> list[Path]:
    """Return the folders that hold a top-level package or module."""
    spec = None if package in sys.stdlib_module_names else find_spec(package)
    if spec is None:
        return []
    return [Path(folder).parent for folder in spec.submodule_search_locations or ([spec.origin] if spec.origin else [])]


@cache
def is_library(package: str) -> bool:
    """Say whether an installer put the package where it is, so that its version stands for its code."""
    return bool(versions(package)) and all(
        root.name in INSTALLED or any(root.glob("*.dist-info/RECORD")) for root in roots(package)
    )


@cache
def locate(module: str) -> Path | None:
    """Find a module's source without importing it."""
    for root in roots(module.split(".")[0]):
        stem = root.joinpath(*module.split("."))
        for path in (stem / "__init__.py", stem.with_suffix(".py")):
            if path.is_file():
                return path
    return None


def statements(nodes: list[ast.AST]) -> Iterator[ast.AST]:
    """Walk like `ast.walk`, without descending into expressions."""
    for node in nodes:
        yield node
        for block in BLOCKS:
            yield from statements(getattr(node, block, []))


def remove_docstrings(tree: ast.Module) -> tuple[str, ...]:
    """Take out and return every string that stands alone. `pass` goes too, as a docstring can replace it."""
    removed = []
    for node in statements([tree]):
        for block in (getattr(node, name) for name in BLOCKS if hasattr(node, name)):
            for statement in list(block):
                match statement:
                    case ast.Expr(ast.Constant(str(docstring))):
                        removed.append(docstring)
                        block.remove(statement)
                    case ast.Pass():
                        block.remove(statement)
    return tuple(removed)


@cache
def read(module: str, path: Path) -> Module:
    """Parse a source file."""
    source = path.read_bytes()
    try:
        tree = ast.parse(source, path)
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: {error.msg}.") from None
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    names = {package} if package else set()
    for node in statements([tree]):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names.update([base, *(f"{base}.{alias.name}" for alias in node.names)])
    docstrings = remove_docstrings(tree)
    logic = ast.dump(tree)
    return Module(
        checksum=hashlib.md5(source, usedforsecurity=False).hexdigest(),
        logic=hashlib.sha256(logic.encode()).hexdigest(),
        docstrings=docstrings,
        reads_docstrings=bool(re.search(r"'(__doc__|getdoc)'", logic)),
        imports=frozenset(names),
    )


@cache
def code(script: Path, *methods: str) -> Code:
    """Fingerprint a step's script and its `methods`, which are import paths.

    A library counts by its version, and any other module by its source. A method's own package counts by both.
    """
    named = [method.partition(":")[0] for method in methods]
    own = {"recaudit", *(name.split(".")[0] for name in named)}
    modules, libraries = {"": read("", script)}, {}
    checksums, waiting = {str(script): modules[""].checksum}, [*modules[""].imports, *named]
    while waiting:
        name = waiting.pop()
        package = name.split(".")[0]
        libraries.update(versions(package))
        if name not in modules and (package in own or not is_library(package)) and (path := locate(name)):
            modules[name] = read(name, path)
            checksums[str(path)] = modules[name].checksum
            waiting += modules[name].imports
    # Where the code reads docstrings, they can reach its output.
    with_docstrings = any(module.reads_docstrings for module in modules.values())
    logic = {name: [module.logic, module.docstrings if with_docstrings else ()] for name, module in modules.items()}
    digest = hashlib.sha256(repr([sorted(logic.items()), sorted(libraries.items())]).encode()).hexdigest()
    return Code(
        digest, checksums, libraries, sorted(name for name in modules if name.split(".")[0] not in ("", "recaudit"))
    )
