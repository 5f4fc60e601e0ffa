"""Commands to force, customize and reveal encounters, and the query for pending ones."""

from collections.abc import Iterator

from msgspec.structs import replace

from rallymarshal.campaign import log
from rallymarshal.campaign.game_adapter import PendingItem
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.commands import submit_answers
from rallymarshal.campaign.stages.state import get_stage_state, list_open_stage_states
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EntrantId, StageId
from rallymarshal.core.text import clean_name, clean_text
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.encounter_tables import EncounterRow
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database


def force_encounter(db: Database, *, stage_id: StageId, car: int, name: str | None) -> None:
    """Set the encounter of `car` to row `name` or NO_ENCOUNTER. None restores the rolled one."""
    _replace_encounter(db, stage_id, car, forced_name=name, custom_row=None)


def set_custom_encounter(db: Database, *, stage_id: StageId, car: int, row: EncounterRow) -> None:
    row = replace(row, name=clean_name(row.name, "encounter"), text=clean_text(row.text))
    _replace_encounter(db, stage_id, car, forced_name=None, custom_row=row)


def reveal_encounter(db: Database, *, stage_id: StageId, car: int) -> None:
    encounter = get_stage_state(db, stage_id).result.encounters.get(car)
    if encounter is None:
        raise ValidationError("That car has no encounter to reveal.")
    if encounter.row.secret:
        raise ValidationError(
            f"{encounter.row.name} is never shown to the players. Tell them when it takes effect."
        )
    submit_answers(
        db,
        stage_id=stage_id,
        values={answer_keys.get_encounter_key(car, "shown"): encounter.row.name},
    )


def list_pending_encounters(db: Database) -> Iterator[PendingItem]:
    for stage_state in list_open_stage_states(db, Rules.game):
        result: StageResult = stage_state.result
        for car, encounter in result.encounters.items():
            entrant_info = entrants.get_entrant_infos(db, stage_state.event.id)[car]
            if encounter.row.blast and encounter.blast is None:
                blast_time = result.describe_blast_time(car)
                text = f"{encounter.row.name} under {entrant_info.name}: it goes off {blast_time}"
                yield PendingItem("mine", text, entrant_info.team_id, entrant_id=EntrantId(car))
            if any(effect.times == "stage_gainers" for effect in encounter.effects):
                due_text = f"paid when stage {result.number} closes"
                text = f"{encounter.row.name} to {entrant_info.team}: {due_text}"
                yield PendingItem(
                    "challenge", text, entrant_info.team_id, entrant_id=EntrantId(car)
                )


def _replace_encounter(
    db: Database,
    stage_id: StageId,
    car: int,
    *,
    forced_name: str | None,
    custom_row: EncounterRow | None,
) -> None:
    """Set the encounter of `car`, and delete the answers to its previous encounter."""
    stage_state = get_stage_state(db, stage_id)
    if answer_keys.get_encounter_key(car, "forced") not in stage_state.context.questions:
        raise ValidationError(
            "A car that started can be given an encounter once every hazard is rolled."
        )
    stale_prefixes = (
        *(
            answer_keys.get_encounter_key(car, part)
            for part in ("shown", "forced", "own", "ending", "blast", "enemies")
        ),
        answer_keys.get_tally_prefix(car),
        answer_keys.get_award_key("cash", car, ""),
        answer_keys.get_result_key(answer_keys.get_solo_fight_id(car), ""),
        answer_keys.get_road_section_key(answer_keys.get_solo_fight_id(car), ""),
    )
    db.delete_rows(
        *(
            answer
            for key, answer in stage_state.answers.items()
            if key.startswith(stale_prefixes)
            or (key.startswith(answer_keys.get_award_key()) and f"/met/{car}/" in key)
        )
    )
    answers = {
        answer_keys.get_encounter_key(car, "forced"): forced_name,
        answer_keys.get_encounter_key(car, "own"): custom_row,
    }
    text = "Set an encounter" if forced_name or custom_row else "Put an encounter back to the dice"
    log.write_log_entry(db, text, label="An entry under encounters", event_id=stage_state.event.id)
    submit_answers(
        db, stage_id=stage_id, values={k: v for k, v in answers.items() if v is not None}
    )
