"""Finds calls and string literals in the product's source.

A call is matched by the identity of the called object, so moves and renames do not affect it.
"""

import ast
from collections import defaultdict
from functools import cache
from importlib import import_module
from pathlib import Path

import rallymarshal
import rallymarshal_ui

WILDCARD = "*"
"""Replaces a value that is only known at run time."""


@cache
def parse_modules():
    """Return {module: list of its AST nodes}, for all but migrations and entry points."""
    modules = {}
    for package in (rallymarshal, rallymarshal_ui):
        directory = Path(package.__file__).parent
        for path in sorted(directory.rglob("*.py")):
            parts = path.relative_to(directory.parent).with_suffix("").parts
            if not {"migrations", "__main__"} & set(parts):
                module = import_module(".".join(parts).removesuffix(".__init__"))
                modules[module] = list(ast.walk(ast.parse(path.read_bytes())))
    return modules


def resolve_expression(module, node):
    """Return the value of a literal, a module-level name or a type expression, or else None."""
    match node:
        case ast.Constant():
            return node.value
        case ast.Name():
            return getattr(module, node.id, module.__builtins__.get(node.id))
        case ast.Attribute() if (owner := resolve_expression(module, node.value)) is not None:
            return getattr(owner, node.attr, None)
        case ast.Tuple():
            return tuple(resolve_expression(module, item) for item in node.elts)
        case ast.Subscript() if isinstance(origin := resolve_expression(module, node.value), type):
            return origin[resolve_expression(module, node.slice)]
    return None


def format_template(module, node):
    """Return the text of a string expression, with WILDCARD for each variable part."""
    match node:
        case ast.JoinedStr():
            return "".join(format_template(module, part) for part in node.values)
        case ast.FormattedValue():
            return format_template(module, node.value)
    value = resolve_expression(module, node)
    return str(value) if isinstance(value, str) else WILDCARD


@cache
def _index_calls():
    calls = defaultdict(list)
    for module, nodes in parse_modules().items():
        for node in nodes:
            if isinstance(node, ast.Call):
                calls[id(resolve_expression(module, node.func))].append((module, node))
    return calls


def find_calls(*callables):
    """Return (module, argument nodes) for each call. Keyword arguments follow positional ones."""
    return [
        (module, [*call.args, *(keyword.value for keyword in call.keywords)])
        for target in callables
        for module, call in _index_calls()[id(target)]
    ]


def find_string_arguments(target, index):
    """Return the template of the argument at index, for each call of target."""
    return {format_template(module, arguments[index]) for module, arguments in find_calls(target)}


def find_strings(module):
    """Return the template of each string literal and f-string in module."""
    nodes = parse_modules()[module]
    fragments = {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    return {
        format_template(module, node)
        for node in nodes
        if isinstance(node, ast.JoinedStr | ast.Constant) and node not in fragments
    }
