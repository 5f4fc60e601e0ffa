"""The tables of a campaign file. A change here needs a migration.

A table's columns are in the order of its row type's fields. A column's name is stored, and its key
is the field's name.
"""

from collections.abc import Mapping

import sqlalchemy as sa

from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.vehicles import Design, Part, VehicleKind
from rallymarshal.core.explanations import Explanation
from rallymarshal.core.random_tables import DiceTable
from rallymarshal.storage import rows
from rallymarshal.storage.encoding import EnumText, JsonText

metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def _declare_table(name: str, *items: sa.schema.SchemaItem) -> sa.Table:
    return sa.Table(name, metadata, sa.Column("id", sa.Integer, primary_key=True), *items)


def _declare_reference(
    name: str, table: sa.Table, *, nullable: bool = False, index: bool = True
) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, sa.ForeignKey(table.c.id), nullable=nullable, index=index)


CAMPAIGN_INFO = _declare_table(
    "info",
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("uid", sa.Text, nullable=False),
    sa.Column("seed", sa.Text, nullable=False),
    sa.Column("simulated", sa.Boolean, nullable=False),
)
TEAM = _declare_table(
    "team",
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("number", sa.Integer, nullable=False),
    sa.Column("colour", sa.Text, nullable=False),
    sa.Column("retired", sa.Boolean, nullable=False),
    sa.Column("style", sa.Text, nullable=False),
    sa.Column("books_public", sa.Boolean, key="is_ledger_public", nullable=False),
)
CHARACTER = _declare_table(
    "character",
    _declare_reference("team_id", TEAM),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("dismissed", sa.Boolean, nullable=False),
)
VEHICLE = _declare_table(
    "vehicle",
    _declare_reference("team_id", TEAM),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("kind", EnumText(VehicleKind), nullable=False),
    sa.Column("hc", sa.Integer),
    sa.Column("hc_fast", sa.Integer),
    sa.Column("hc_off_road", sa.Integer),
    sa.Column("top_speed", sa.Float),
    sa.Column("weight", sa.Float),
    sa.Column("cost", sa.Integer),
    sa.Column("snow_tires", sa.Boolean, nullable=False),
    sa.Column("earth_station", sa.Boolean, nullable=False),
    sa.Column("tracked", sa.Boolean, nullable=False),
    sa.Column("design", JsonText(Design), nullable=False),
    sa.Column("stat_line", sa.Text, nullable=False),
    _declare_reference("driver_id", CHARACTER, nullable=True),
    _declare_reference("gunner_id", CHARACTER, nullable=True),
    sa.Column("sold", sa.Boolean, nullable=False),
)
SPARE = _declare_table(
    "spare",
    _declare_reference("team_id", TEAM, index=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("part", JsonText(Part), nullable=False),
    sa.Column("hits", sa.Integer, nullable=False),
    sa.Column("rigged", sa.Boolean, nullable=False),
    sa.UniqueConstraint("team_id", "name"),
)
HOUSE_RULE = _declare_table(
    "house_rule",
    sa.Column("game", sa.Text, nullable=False),
    sa.Column("path", sa.Text, nullable=False),
    sa.Column("value", JsonText(object), nullable=False),
    sa.UniqueConstraint("game", "path"),
)
RANDOM_TABLE = _declare_table(
    "random_table",
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("content", JsonText(DiceTable), nullable=False),
)
AD_HOC_ROLL = _declare_table(
    "loose_roll",
    sa.Column("what", sa.Text, key="subject", nullable=False, index=True),
    sa.Column("number", sa.Integer, nullable=False),
    sa.Column("total", sa.Integer, nullable=False),
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("working", sa.Text, key="breakdown", nullable=False),
    sa.Column("public", sa.Boolean, nullable=False),
)
RULES_VERSION = _declare_table(
    "rules_version",
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("tables", sa.LargeBinary, nullable=False),
    sa.UniqueConstraint("digest"),
)
DESIGN_REVISION = _declare_table(
    "design_revision",
    _declare_reference("rules_id", RULES_VERSION),
    sa.Column("content", JsonText(VehicleDesign), nullable=False),
)
SAVED_DESIGN = _declare_table(
    "saved_design",
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("content", JsonText(VehicleDesign), nullable=False),
)
EVENT = _declare_table(
    "event",
    sa.Column("game", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("terms", sa.LargeBinary, nullable=False),
    sa.Column("state", EnumText(rows.EventState), nullable=False, index=True),
)
EVENT_DATE = _declare_table(
    "event_date",
    _declare_reference("event_id", EVENT, index=False),
    sa.Column("day", sa.Date, nullable=False),
    sa.UniqueConstraint("event_id"),
)
ENTRANT = _declare_table(
    "entrant",
    _declare_reference("event_id", EVENT),
    sa.Column("name", sa.Text, nullable=False),
    _declare_reference("team_id", TEAM, nullable=True),
    _declare_reference("vehicle_id", VEHICLE, nullable=True),
    _declare_reference("character_id", CHARACTER, nullable=True),
    sa.Column("number", sa.Integer, nullable=False),
    sa.Column("withdrawn", sa.Boolean, nullable=False),
    sa.Column("tiebreak", sa.Integer, nullable=False),
    sa.Column("position", sa.Integer),
)
CREW_ASSIGNMENT = _declare_table(
    "crewed",
    _declare_reference("entrant_id", ENTRANT),
    _declare_reference("character_id", CHARACTER),
)
NOTE = _declare_table(
    "note",
    sa.Column("text", sa.Text, nullable=False),
    _declare_reference("team_id", TEAM, nullable=True),
    _declare_reference("character_id", CHARACTER, nullable=True),
    _declare_reference("event_id", EVENT, nullable=True),
    sa.Column("stage_number", sa.Integer),
)
STAGE = _declare_table(
    "stage",
    _declare_reference("event_id", EVENT, index=False),
    sa.Column("number", sa.Integer, nullable=False),
    _declare_reference("rules_id", RULES_VERSION),
    sa.Column("opening", sa.LargeBinary, key="stage_input", nullable=False),
    sa.Column("result", sa.LargeBinary),
    sa.Column("published_result", sa.LargeBinary),
    sa.UniqueConstraint("event_id", "number"),
)
ANSWER = _declare_table(
    "answer",
    _declare_reference("stage_id", STAGE, index=False),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("value", JsonText(object), nullable=False),
    sa.Column("source", EnumText(rows.AnswerSource), nullable=False),
    sa.Column("public", sa.Boolean, nullable=False),
    sa.Column("rerolls", sa.Integer, nullable=False),
    sa.Column("note", sa.Text, nullable=False),
    sa.UniqueConstraint("stage_id", "key"),
)
REFEREE_ACTION = _declare_table(
    "act",
    _declare_reference("event_id", EVENT, nullable=True),
    _declare_reference("stage_id", STAGE, nullable=True),
    sa.Column("in_stage", sa.Boolean, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("detail", JsonText(object), nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("public", sa.Boolean, nullable=False),
)
BALANCE = _declare_table(
    "balance",
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("detail", sa.Text, nullable=False),
    _declare_reference("team_id", TEAM, nullable=True),
    _declare_reference("character_id", CHARACTER, nullable=True),
    _declare_reference("vehicle_id", VEHICLE, nullable=True),
    _declare_reference("entrant_id", ENTRANT, nullable=True),
    sa.Column("total", sa.Integer, nullable=False),
    sa.Column("published_total", sa.Integer, nullable=False),
)
LEDGER_LINE = _declare_table(
    "ledger_line",
    _declare_reference("balance_id", BALANCE),
    _declare_reference("event_id", EVENT, nullable=True),
    _declare_reference("stage_id", STAGE, nullable=True),
    sa.Column(
        "act_id", sa.Integer, sa.ForeignKey(REFEREE_ACTION.c.id), key="action_id", index=True
    ),
    sa.Column("amount", sa.Integer, nullable=False),
    sa.Column("reason", JsonText(Explanation), nullable=False),
    sa.Column("public", sa.Boolean, nullable=False),
    sa.Column("stands", sa.Boolean, key="is_irreversible", nullable=False),
)
LOG_ENTRY = _declare_table(
    "log_entry",
    sa.Column("step", sa.Integer, nullable=False),
    _declare_reference("event_id", EVENT, nullable=True),
    _declare_reference("stage_id", STAGE, nullable=True),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("public", sa.Boolean, nullable=False),
    sa.Column("story", sa.Boolean, key="is_stage_message", nullable=False),
    sa.Column("headline", sa.Boolean, nullable=False),
)
UNDO_STEP = _declare_table(
    "undo_step",
    sa.Column("label", sa.Text, nullable=False),
    sa.Column("undone", sa.Boolean, nullable=False, index=True),
    sa.Column("changes", sa.LargeBinary, nullable=False),
)

COMMIT_LOG = _declare_table("commit_log", sa.Column("stamp", sa.Integer, nullable=False))
CONTENT_DIGEST = _declare_table("content_digest", sa.Column("digest", sa.Integer, nullable=False))

TABLES: Mapping[type[rows.Row], sa.Table] = {
    rows.CampaignInfo: CAMPAIGN_INFO,
    rows.Team: TEAM,
    rows.Character: CHARACTER,
    rows.Vehicle: VEHICLE,
    rows.Spare: SPARE,
    rows.HouseRule: HOUSE_RULE,
    rows.RandomTable: RANDOM_TABLE,
    rows.AdHocRoll: AD_HOC_ROLL,
    rows.RulesVersion: RULES_VERSION,
    rows.DesignRevision: DESIGN_REVISION,
    rows.SavedDesign: SAVED_DESIGN,
    rows.Event: EVENT,
    rows.EventDate: EVENT_DATE,
    rows.Entrant: ENTRANT,
    rows.CrewAssignment: CREW_ASSIGNMENT,
    rows.Note: NOTE,
    rows.Stage: STAGE,
    rows.Answer: ANSWER,
    rows.RefereeAction: REFEREE_ACTION,
    rows.Balance: BALANCE,
    rows.LedgerLine: LEDGER_LINE,
    rows.LogEntry: LOG_ENTRY,
    rows.UndoStep: UNDO_STEP,
}
ROW_TYPES: Mapping[str, type[rows.Row]] = {str(table.name): row for row, table in TABLES.items()}
