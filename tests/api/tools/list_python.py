"""Prints the public API of the Python package in the given folder, from its source."""

import sys
from collections.abc import Iterator

import griffe

Member = griffe.Object | griffe.Alias

SUBMODULES = ["cards", "testing", "django", "otel", "langchain", "openai_agents", "pydantic_ai"]
MODULES = ["novu_agents", *(f"novu_agents.{name}" for name in SUBMODULES)]
PLUMBING = {f"__{name}__" for name in ["all", "dir", "getattr", "module", "reduce", "repr", "slots", "test"]}

package = griffe.load("novu_agents", search_paths=sys.argv[1:], allow_inspection=False, resolve_aliases=True)
modules = package.modules_collection


def is_public(name: str) -> bool:
    is_special = name.startswith("__") and name.endswith("__")
    return name not in PLUMBING and (is_special or not name.startswith("_"))


def exports(module: griffe.Module) -> Iterator[tuple[str, Member]]:
    """A module's `__all__` where that is a plain list, and else all that it holds or imports."""
    is_listed = module.exports and not module.is_init_module
    for name, member in module.members.items():
        if name in module.exports if is_listed else is_public(name) and not member.is_module:
            yield f"{module.path}.{name}".removeprefix("novu_agents."), member


exported = {path: member for module in MODULES for path, member in exports(modules[module])}
public_paths = {member.canonical_path for member in exported.values()}
mentioned: set[str] = set()


def source(expression: griffe.Expr | str | None) -> str:
    """Also notes the names of ours in it that users cannot import."""
    for part in expression.iterate(flat=True) if isinstance(expression, griffe.Expr) else []:
        if isinstance(part, griffe.ExprName) and part.canonical_path.startswith("novu_agents."):
            member = modules[part.canonical_path]
            # In a class that has a `list` method, griffe takes the built-in type for that.
            if not member.is_function:
                mentioned.add(member.canonical_path)
    return str(expression)


def describe_class(path: str, cls: Member) -> Iterator[str]:
    """What a class gets from a private base counts as its own."""
    ancestors = [base for base in cls.mro() if base.canonical_path in public_paths]
    private = {base.name for base in cls.resolved_bases if base.canonical_path not in public_paths}
    # A private base's type arguments say what its methods return.
    bases = [
        "_" + bracket + arguments if name in private else name + bracket + arguments
        for name, bracket, arguments in (str(base).partition("[") for base in cls.bases)
    ]
    yield f"{path}: class({', '.join(base for base in bases if base != '_')})"
    inherited = {member.canonical_path for base in ancestors for member in base.all_members.values()}
    for name, member in cls.all_members.items():
        if is_public(name) and member.canonical_path not in inherited:
            yield from describe(f"{path}.{name}", member)


def describe(path: str, member: Member) -> Iterator[str]:
    labels = "".join(f" [{label}]" for label in sorted(member.labels & {"async", "classmethod", "property"}))
    if member.is_class:
        yield from describe_class(path, member)
    elif member.is_function:
        for function in member.overloads or [member]:
            signature = function.signature(name=path, return_type=True)
            # Users cannot call a constructor that takes a native object.
            if not (path.endswith(".__init__") and "_native." in signature):
                for annotation in [function.returns, *(each.annotation for each in function.parameters)]:
                    source(annotation)
                yield signature + labels
    else:
        annotation = "" if member.annotation is None else f": {source(member.annotation)}"
        is_alias = annotation == ": TypeAlias" or (not annotation and member.parent.is_module)
        yield path + (f" = {source(member.value)}" if is_alias else annotation) + labels


for path, member in exported.items():
    print(*describe(path, member), sep="\n")
# A type that cannot be imported still shapes the signatures that mention it.
while unlisted := sorted(mentioned - public_paths):
    public_paths.update(unlisted)
    for member in map(modules.get_member, unlisted):
        print(*describe(f"(unexported) {member.name}", member), sep="\n")
