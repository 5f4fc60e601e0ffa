"""Builds the referee's record sheets for the enemies of a stage's encounters."""

from collections.abc import Iterator

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.state import get_latest_stage_state
from rallymarshal.car_wars.design.record_sheet import build_record_sheet
from rallymarshal.car_wars.design.stat_line_writer import format_stat_line
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import TeamId
from rallymarshal.core.text import format_signed
from rallymarshal.exporters.document import Block, BoxTrack, Chapter, Document, Panel, Text
from rallymarshal.games.death_rally.commands import designs
from rallymarshal.games.death_rally.commands.enemies import (
    EncounterEnemies,
    Enemy,
    describe_gear,
    get_enemies,
)
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.exporters import record_sheets
from rallymarshal.games.death_rally.rules import skills
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import CampaignInfo, Event, Vehicle

_COLOUR = "#b42318"


def build_enemy_sheets(db: Database, event: Event) -> Document:
    """Return a page for each enemy vehicle of the latest stage, and one for each group on foot."""
    stage_state = get_latest_stage_state(db, event.id) if event.game == Rules.game else None
    chapters: list[Chapter] = []
    if stage_state:
        result: StageResult = stage_state.result
        for car, encounter in result.encounters.items():
            if enemies := get_enemies(db, stage_state.stage.id, car):
                car_name = entrants.get_entrant_infos(db, event.id)[car].name
                subtitle = f"Stage {result.number} · against {car_name}"
                subtitle += f" · starts {encounter.start}" * bool(encounter.start)
                chapters += _build_chapters(
                    get_rally_rules(db), enemies, encounter.row.name, subtitle, encounter.row.text
                )
    if not chapters:
        raise ValidationError(f"The latest stage of {event.name} has no encounter with enemies.")
    return Document("Enemy sheets", db.get_row(CampaignInfo, 1).name, True, chapters)


def _build_chapters(
    rules: Rules, enemies: EncounterEnemies, title: str, subtitle: str, text: str
) -> Iterator[Chapter]:
    group, catalog = enemies.group, enemies.catalog
    if not group.vehicle:
        figures = {"People": group.count, "Barriers": enemies.barrier_count or None}
        panels = [_build_person_panel(rules, enemies, e, e.name) for e in enemies.members]
        modifier = group.target_modifier and format_signed(group.target_modifier)
        blocks: list[Block] = [
            record_sheets.build_figure_grid(figures | {"To hit them": modifier or None}),
            Text(text),
            record_sheets.build_panel_grid("On foot", panels),
        ]
        yield Chapter(title, subtitle, blocks, _COLOUR)
        return
    for enemy in enemies.members:
        if enemy.design is None:
            yield Chapter(enemy.name, subtitle, [Text(enemy.error)], _COLOUR)
            continue
        sheet = build_record_sheet(catalog, enemy.design)
        vehicle = designs.apply_design_figures(
            catalog, Vehicle(team_id=TeamId(0), name=enemy.name), enemy.design
        )
        crew = [
            _build_person_panel(rules, enemies, enemy, part.name)
            for part in sheet.parts
            if part.effect in record_sheets.OCCUPANT_EFFECTS
        ]
        blocks = [
            record_sheets.build_performance_grid(vehicle),
            *record_sheets.build_damage_grids(vehicle.kind, sheet, {}),
            record_sheets.build_panel_grid("Crew", crew),
            Text(format_stat_line(catalog, enemy.design)),
        ]
        yield Chapter(f"{enemy.name}: {enemy.design.name}", subtitle, blocks, _COLOUR)


def _build_person_panel(rules: Rules, enemies: EncounterEnemies, enemy: Enemy, title: str) -> Panel:
    catalog, tracks = enemies.catalog, [BoxTrack("DP", rules.wounds.dead)]
    entries = (catalog.accessories.get(accessory_id) for accessory_id in enemy.gear)
    tracks += [BoxTrack(entry.name, entry.dp) for entry in entries if entry and entry.dp]
    if tripod := catalog.weapons.get(enemy.tripod_id):
        tracks += [BoxTrack(f"{tripod.name} DP", tripod.dp), BoxTrack("Shots", tripod.shots)]
    skill_text = ", ".join(
        f"{skill} {skills.format_skill_level(level)}"
        for skill, level in enemies.group.skills.items()
    )
    return Panel(
        title, " · ".join(filter(None, (skill_text, describe_gear(catalog, enemy)))), tracks
    )
