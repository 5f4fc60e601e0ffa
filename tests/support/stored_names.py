"""Collects every name that reaches a campaign file, a backup, the settings or an export.

The snapshots hold stored text only, so renaming or moving pinned Python code leaves them unchanged.
To regenerate them: `PYTHONPATH=tests python -m support.stored_names`.
"""

import ast
import inspect
import json
import re
from enum import Enum

import msgspec

from rallymarshal.campaign.events.prizes import Prize
from rallymarshal.campaign.extensions import ADAPTERS, NESTED_ADAPTERS, get_adapter
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.rules import house_rules, seeds
from rallymarshal.campaign.rules.seasons import Season
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.state import StoredStageInput
from rallymarshal.campaign.views import export_data
from rallymarshal.car_wars import vehicles
from rallymarshal.core import rule_context, rule_tables
from rallymarshal.core.answer_types import Option, StructAnswer
from rallymarshal.core.ledger import Account
from rallymarshal.exporters.export_types import ExportRequest
from rallymarshal.exporters.service import build_tables
from rallymarshal.games.death_rally.commands.transactions import record_transaction
from rallymarshal.games.death_rally.rules.settlement import Settlement
from rallymarshal.storage.backups import Backup
from rallymarshal.storage.encoding import EnumText, JsonText, unpack_value
from rallymarshal.storage.rows import RefereeAction
from rallymarshal.storage.tables import TABLES, metadata
from rallymarshal_ui.framework import drafts, settings
from rallymarshal_ui.framework.game_plugin import DockSpec
from support.released_campaigns import FIXTURE_DIRECTORY, export_referee_json
from support.source_index import (
    WILDCARD,
    find_calls,
    find_string_arguments,
    find_strings,
    format_template,
    parse_modules,
    resolve_expression,
)
from support.stored_types import EVENT_TERMS_TYPES, describe_type, find_struct_types

SNAPSHOT_DIRECTORY = FIXTURE_DIRECTORY / "stored_names"

_KEY_PATH = re.compile(r"(?=.*[a-z])[a-z*-]*(/[a-z*-]*)+")


def get_game_id(module):
    """Return the id of the game whose package holds module, or "common"."""
    packages = module.__name__.split(".")
    return next(
        (game_id for game_id in ADAPTERS if game_id.replace("-", "_") in packages), "common"
    )


def get_application_modules():
    return [module for module in parse_modules() if module.__name__.startswith("rallymarshal.")]


def get_game_modules():
    """Return the modules of each game's rules and commands."""
    return [
        module
        for module in get_application_modules()
        if get_game_id(module) != "common"
        and not {"analysis", "importers", "exporters"} & set(module.__name__.split("."))
    ]


def get_string_constants(module):
    """Return the strings in the public constants that module assigns, including flat tuples."""
    values = [
        getattr(module, node.id, None)
        for node in parse_modules()[module]
        if isinstance(node, ast.Name)
        and isinstance(node.ctx, ast.Store)
        and re.fullmatch(r"[A-Z][A-Z_]*", node.id)
    ]
    items = [item for value in values for item in (value if type(value) is tuple else [value])]
    return {item for item in items if type(item) is str}


def get_rule_roots():
    return [(f"rules[{root.game}]", root) for root in house_rules.get_rulebook_types().values()]


def get_record_roots():
    """Return (stored location, type) for each type that is encoded, other than rule tables."""
    roots = [
        ("stage.opening", StoredStageInput),
        ("act.detail[settlement]", Settlement),
        ("act.detail[season]", Season),
        ("act.detail[prizes offered].prizes[]", Prize),
        ("backup", Backup),
        ("export.story[]", export_data.LogRecord),
        ("export.teams[].members[]", export_data.MemberRecord),
        ("export.teams[].vehicles[]", export_data.VehicleRecord),
    ]
    for game_id in (*ADAPTERS, *NESTED_ADAPTERS):
        game = get_adapter(game_id).game
        roots += [
            (f"event.terms[{game_id}]", EVENT_TERMS_TYPES[game_id]),
            (f"stage.opening[{game_id}].setup", game.setup_type),
            (f"stage.result[{game_id}]", game.result_type),
            (f"act.detail[{game_id}]", game.action_type),
        ]
    for table in TABLES.values():
        typed_columns = (
            column for column in table.columns if isinstance(column.type, EnumText | JsonText)
        )
        roots += [
            (f"{table.name}.{column.name}", column.type.value_type) for column in typed_columns
        ]
    for module, arguments in find_calls(StructAnswer):
        answer_type = resolve_expression(module, arguments[0])
        roots.append((f"answer.value[{get_game_id(module)}]", answer_type))
    return roots + find_other_decoded_roots(roots + get_rule_roots())


def find_other_decoded_roots(known_roots):
    """Return the other structs that the source decodes, each labelled with its field names.

    These are settings, rule files, foreign formats and partial views of stored records.
    """
    known_types = {struct for _, root in known_roots for struct in find_struct_types(root)}
    decoders = (unpack_value, msgspec.convert, msgspec.json.decode, msgspec.msgpack.decode)
    decoder_classes = (msgspec.json.Decoder, msgspec.msgpack.Decoder)
    decoded_types = [
        *(
            resolve_expression(module, nodes[1])
            for module, nodes in find_calls(*decoders)
            if nodes[1:]
        ),
        *(resolve_expression(module, nodes[0]) for module, nodes in find_calls(*decoder_classes)),
    ]
    return [
        (f"decoded({','.join(sorted(struct.__struct_encode_fields__))})", struct)
        for decoded_type in decoded_types
        for struct in find_struct_types(decoded_type)
        if struct not in known_types
    ]


def collect_tables():
    """Column order matters, because undo steps hold cells by index."""
    for table in metadata.tables.values():
        yield f"{table.name}: {', '.join(column.name for column in table.columns)}"


def collect_records():
    for path, root in get_record_roots():
        yield from describe_type(path, root)


def find_key_paths(path, value):
    yield path
    if isinstance(value, dict):
        for key, child in value.items():
            yield from find_key_paths(f"{path}.{key}", child)
    elif isinstance(value, list):
        for item in value:
            yield from find_key_paths(f"{path}[]", item)


def collect_rule_keys():
    for path, root in get_rule_roots():
        yield from describe_type(path, root)
        yield from find_key_paths(f"toml[{root.game}]", rule_tables.get_default_tables(root.game))
        yield from (
            f"explanation {root.game}:{rule}" for rule in rule_tables.get_rule_metadata(root.game)
        )


def collect_answer_keys():
    yield f"common key: {rule_context.CLOSE}"
    for module in get_game_modules():
        keys = set(filter(_KEY_PATH.fullmatch, find_strings(module)))
        if module.__name__.endswith("keys"):
            keys |= get_string_constants(module) | find_built_keys(module)
        yield from (f"{get_game_id(module)} key: {key}" for key in keys)
    for module, arguments in find_calls(Option):
        if module in get_application_modules():
            yield f"{get_game_id(module)} choice: {format_template(module, arguments[0])}"
    for module, arguments in find_calls(seeds.create_campaign_rng, seeds.create_stage_rng):
        yield "dice seed: " + "/".join(format_template(module, node) for node in arguments[1:])


def find_built_keys(keys_module):
    """Call each key function with numbered arguments, and with the literals of each call site."""
    keys = set()
    for _, function in inspect.getmembers(keys_module, inspect.isfunction):
        signature = inspect.signature(function)
        if signature.return_annotation is not int and function.__module__ == keys_module.__name__:
            keys.add(function(*map(str, range(1, len(signature.parameters) + 1))))
            for module, arguments in find_calls(function):
                keys.add(function(*(format_template(module, node) for node in arguments)))
    return keys


def collect_values():
    yield from (f"game: {game_id}" for game_id in (*ADAPTERS, *NESTED_ADAPTERS))
    for module, arguments in find_calls(Account):
        yield "account: " + ", ".join(format_template(module, node) for node in arguments[:2])
    action_types = find_string_arguments(postings.post_action, 1) | find_string_arguments(
        record_transaction, 2
    )
    action_types |= {
        format_template(module, n) for module, nodes in find_calls(RefereeAction) for n in nodes
    }
    yield from (f"act.kind: {kind}" for kind in action_types - {WILDCARD})
    for module in get_application_modules():
        for _, member in inspect.getmembers(module, inspect.isclass):
            if issubclass(member, Enum) and member.__module__ == module.__name__:
                values = sorted(json.dumps(item.value) for item in member)
                yield f"enum: {' | '.join(values)}"
    for module in get_game_modules():
        # Skills, resources, part categories and fixed answers. Longer constants are messages.
        constants = (text for text in get_string_constants(module) if len(text.split()) <= 2)
        yield from (f"{get_game_id(module)} constant: {text}" for text in constants)
    yield from (f"part: {vehicles.get_armor_part_name(face)}" for face in vehicles.FACES)
    for wheel_count in range(2, 9):
        wheels = vehicles.get_wheel_names(vehicles.VehicleKind.CAR, wheel_count)
        yield from (f"part: {vehicles.get_tire_part_name(wheel)}" for wheel in wheels)


def collect_exports():
    with Campaign.open_snapshot(FIXTURE_DIRECTORY / "format-0001.rally") as campaign:
        exported = export_referee_json(campaign.db)
        sheets = build_tables(campaign.db, ExportRequest("campaign", referee=True))
    for table_name, rows in exported.pop("records").items():
        yield from (f"json.records.{table_name}[].{key}" for row in rows[:1] for key in row)
    yield from find_key_paths("json", exported)
    yield from (f"sheet {sheet.title}: {', '.join(sheet.columns)}" for sheet in sheets)


def collect_settings():
    for module, arguments in find_calls(DockSpec):
        yield f"{get_game_id(module)} dock: {format_template(module, arguments[0])}"
    for module, arguments in find_calls(settings.read_setting, settings.write_setting):
        keys = {format_template(module, arguments[0])}
        if keys == {WILDCARD}:  # The key is built elsewhere in the module.
            keys = filter(_KEY_PATH.fullmatch, find_strings(module))
        yield from (f"setting: {key}" for key in keys)
    for target in (drafts.DraftStore, drafts.bind_draft):
        yield from (f"draft: {editor_id}" for editor_id in find_string_arguments(target, 1))


COLLECTORS = {
    "tables": collect_tables,
    "records": collect_records,
    "rule-keys": collect_rule_keys,
    "answer-keys": collect_answer_keys,
    "values": collect_values,
    "exports": collect_exports,
    "settings": collect_settings,
}


def get_snapshot_path(section):
    return SNAPSHOT_DIRECTORY / f"{section}.txt"


def read_snapshot(section):
    return set(get_snapshot_path(section).read_text(encoding="utf-8").splitlines())


def write_snapshots():
    SNAPSHOT_DIRECTORY.mkdir(exist_ok=True)
    for section, collect_lines in COLLECTORS.items():
        text = "".join(f"{line}\n" for line in sorted(set(collect_lines())))
        get_snapshot_path(section).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write_snapshots()
