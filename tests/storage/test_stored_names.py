"""Every stored name matches its snapshot, and only an unpinned rename changes one."""

import ast

import msgspec
import pytest
from msgspec.structs import fields

from rallymarshal.core.encoding import get_encoded_fields, get_tag
from rallymarshal.games.death_rally.rules.result import Outcome
from rallymarshal.games.death_rally.rules.setup import Withdrawal
from support.source_index import parse_modules
from support.stored_names import COLLECTORS, read_snapshot
from support.stored_types import describe_type


@pytest.mark.parametrize("section", COLLECTORS)
def test_stored_names_match_snapshot(section):
    actual, expected = set(COLLECTORS[section]()), read_snapshot(section)
    changes = [f"- {line}" for line in sorted(expected - actual)]
    changes += [f"+ {line}" for line in sorted(actual - expected)]
    assert not changes, "\n".join(
        [
            "Stored names changed. Pin or migrate each removed (-) name, then run",
            "`PYTHONPATH=tests python -m support.stored_names`.",
            *changes,
        ]
    )


def test_every_tag_is_a_string_literal():
    tags = [
        keyword.value
        for nodes in parse_modules().values()
        for node in nodes
        if isinstance(node, ast.ClassDef)
        for keyword in node.keywords
        if keyword.arg == "tag"
    ]
    assert {type(getattr(tag, "value", None)) for tag in tags} == {str}


def create_renamed_struct(original, pinned_names, **options):
    """Copy original under new Python names. Only fields in pinned_names keep their stored name."""
    declarations = [
        (
            f"renamed_{field.encode_name}",
            field.type,
            msgspec.field(
                default=field.default,
                default_factory=field.default_factory,
                name=field.encode_name if field.encode_name in pinned_names else None,
            ),
        )
        for field in fields(original)
    ]
    return msgspec.defstruct("Renamed", declarations, kw_only=True, **options)


def find_unknown_lines(path, struct_type):
    return describe_type(path, struct_type) - read_snapshot("records")


def test_field_rename_changes_snapshot_unless_pinned():
    path, stored_names = "answer.value[death-rally]", set(Outcome.__struct_encode_fields__)
    assert find_unknown_lines(path, create_renamed_struct(Outcome, stored_names)) == set()
    unpinned = create_renamed_struct(Outcome, stored_names - {"yields_to"})
    assert find_unknown_lines(path, unpinned) == {f"{path}.renamed_yields_to: int | none"}


def test_class_rename_changes_snapshot_unless_pinned():
    path = "act.detail[death-rally]"
    pinned = create_renamed_struct(Withdrawal, {"car"}, tag="Withdrawal")
    assert find_unknown_lines(path, pinned) == set()
    assert find_unknown_lines(path, create_renamed_struct(Withdrawal, {"car"}, tag=True)) == {
        f"{path}<type=Renamed>: struct",
        f"{path}<type=Renamed>.car: int",
    }


def test_encoding_functions_return_stored_names():
    pinned = create_renamed_struct(Withdrawal, {"car"}, tag="Withdrawal")
    assert get_tag(pinned) == "Withdrawal"
    assert get_encoded_fields(pinned(renamed_car=7)) == {"car": 7}
    with pytest.raises(TypeError, match="must declare a string tag, not None"):
        get_tag(Outcome)
