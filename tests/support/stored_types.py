"""Describes the encoded form of types, without any Python class or attribute name."""

import json

import msgspec
from msgspec import inspect

from rallymarshal.games.death_race.rules import setup as death_race_setup
from rallymarshal.games.death_rally.commands import rallies
from rallymarshal.games.death_rally.rules.fight_game import FightTerms
from rallymarshal.games.deaths_chase.rules import setup as deaths_chase_setup
from rallymarshal.games.neon_burn.commands import races

EVENT_TERMS_TYPES = {
    "death-rally": rallies.RallyTerms,
    "death-race": death_race_setup.Terms,
    "deaths-chase": deaths_chase_setup.Setup,
    "neon-burn": races.Terms,
    "car-wars-fight": FightTerms,
}


def walk_type(path, node, ancestors=()):
    """Yield (path, node) for a `msgspec.inspect` node and every node under it.

    A path uses `.name` for a field, `[]` for an item, `[2]` for an index, `{}` for a mapping's
    value, `{key}` for its key and `<type=Tag>` for a tagged struct.
    """
    children = []
    match node:
        case inspect.Metadata():
            children = [(path, node.type)]
        case inspect.UnionType():
            children = [(path, member) for member in node.types]
        case inspect.CollectionType():
            children = [(f"{path}[]", node.item_type)]
        case inspect.TupleType():
            children = [(f"{path}[{index}]", item) for index, item in enumerate(node.item_types)]
        case inspect.DictType():
            children = [(f"{path}{{key}}", node.key_type), (f"{path}{{}}", node.value_type)]
        case _ if hasattr(node, "fields") and node.cls not in ancestors:
            ancestors = (*ancestors, node.cls)
            if getattr(node, "tag", None) is not None:
                path += f"<{node.tag_field}={node.tag}>"
            is_array = isinstance(node, inspect.NamedTupleType) or getattr(node, "array_like", 0)
            children = [
                (f"{path}[{index}]" if is_array else f"{path}.{field.encode_name}", field.type)
                for index, field in enumerate(node.fields)
            ]
    yield path, node
    for child_path, child in children:
        yield from walk_type(child_path, child, ancestors)


def format_json(value):
    return json.dumps(msgspec.to_builtins(value), ensure_ascii=False)


def describe_type(root_path, root_type):
    """Return a line for each stored path under root_type: `path: JSON types or allowed values`.

    A default that `omit_defaults` leaves out of the file gets a line too, since changing it
    changes the meaning of stored data. Bounds are not described.
    """
    alternatives, lines = {}, set()
    for path, node in walk_type(root_path, inspect.type_info(root_type)):
        names = []
        match node:
            case inspect.EnumType():
                names = map(format_json, node.cls)
            case inspect.LiteralType():
                names = map(format_json, node.values)
            case inspect.StructType():
                names = ["struct"]
                if node.cls.__struct_config__.omit_defaults:
                    lines |= {
                        f"{path}.{field.encode_name} if omitted: {format_json(field.default)}"
                        for field in node.fields
                        if field.default is not msgspec.NODEFAULT
                    }
            case inspect.CollectionType() | inspect.TupleType() | inspect.NamedTupleType():
                names = ["array"]
            case inspect.Metadata() | inspect.UnionType():
                continue
            case inspect.CustomType() if node.cls is object:
                names = ["any"]
            case _:
                names = [type(node).__name__.removesuffix("Type").lower()]  # msgspec's own class.
        alternatives.setdefault(path, set()).update(names)
    return lines | {f"{path}: {' | '.join(sorted(names))}" for path, names in alternatives.items()}


def find_struct_types(root_type):
    """Return the struct classes under root_type, outermost first."""
    nodes = (node for _, node in walk_type("", inspect.type_info(root_type)))
    return [node.cls for node in nodes if isinstance(node, inspect.StructType)]
