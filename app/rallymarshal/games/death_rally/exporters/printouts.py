"""Builds Death Rally's printouts: speed slips, team and vehicle sheets, and fight cards."""

from collections.abc import Iterator

from rallymarshal.campaign.views.export_data import (
    EventRecord,
    ExportData,
    LogRecord,
    TeamRecord,
    VehicleRecord,
)
from rallymarshal.car_wars.vehicles import (
    Design,
)
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Unit
from rallymarshal.core.text import join_names
from rallymarshal.exporters.document import (
    Amount,
    Block,
    CellValue,
    Chapter,
    Document,
    MessageList,
    Slip,
    Slips,
    Table,
    Text,
    format_value,
)
from rallymarshal.games.death_rally.exporters import record_sheets
from rallymarshal.games.death_rally.rules import briefing, conditions, fights
from rallymarshal.games.death_rally.rules.public_schedule import PublicSchedule
from rallymarshal.games.death_rally.rules.result import FightState, StageResult

_LINE_UP_COLUMNS = ["Car", "Starts", "Speed", "Crew", "Outcome"]
_ACTION_COLUMNS = ["Character", "Kills (victims)", "Injury or death", "First aid", "Votes"]


def _require_rally(data: ExportData, printout_name: str) -> tuple[EventRecord, PublicSchedule]:
    event = data.events[-1]
    if not isinstance(event.public_schedule, PublicSchedule):
        raise ValidationError(f"{printout_name} are for a Death Rally, and {event.name} isn't one.")
    return event, event.public_schedule


def build_speed_slips(data: ExportData) -> Document:
    """Return one slip for each active car, for the first stage whose speeds are unrevealed."""
    event, schedule = _require_rally(data, "Speed slips")
    result: StageResult | None = event.stages[-1].result if event.stages else None
    number, last_speeds, stage_conditions = 1, dict[int, float](), None
    if result and (result.revealed or result.closed):
        number, last_speeds = result.number + 1, result.speeds
    elif result:
        number, last_speeds, stage_conditions = result.number, result.last_speeds, result.conditions
    if event.finished or number > len(schedule.route):
        raise ValidationError(f"{event.name} has no more speeds to choose.")
    title = ": ".join(filter(None, (f"Stage {number}", schedule.route[number - 1])))
    cars = {(t.entrant_info.name, car.name): car for t in data.teams for car in t.vehicles}
    slips = []
    for entrant_info in (
        entrant_info for entrant_info in event.entrants.values() if not entrant_info.withdrawn
    ):
        car = cars.get((entrant_info.team, entrant_info.name))
        stats = {"HC": car.hc, "top speed": car.top_speed} if car else {}
        stats["last stage"] = last_speeds.get(entrant_info.id)
        lines = [
            " · ".join(filter(None, (entrant_info.team, title))),
            conditions.describe_conditions(stage_conditions) if stage_conditions else "",
            " · ".join(f"{name} {format_value(n)}" for name, n in stats.items() if n is not None),
        ]
        slips.append(Slip(entrant_info, [line for line in lines if line], "Speed, in mph"))
    blocks: list[Block] = [Slips(slips)]
    if stage_conditions:
        speed_rows: list[list[CellValue]] = [
            [speed_row.mph, Amount(speed_row.eta, Unit.TIME), speed_row.modifier]
            for speed_row in schedule.speed_rows
        ]
        blocks.append(
            Table(
                "ETA and hazard modifier by speed",
                ["mph", "ETA", "Hazard modifier, before HC and skill"],
                speed_rows,
            )
        )
    chapter = Chapter(title, event.name, blocks)
    return Document("Speed slips", data.campaign, data.referee, [chapter])


def build_fight_cards(data: ExportData) -> Document:
    """Return a card for each fight of the latest stage, or one blank card if it has none."""
    event, schedule = _require_rally(data, "Fight cards")
    result: StageResult | None = event.stages[-1].result if event.stages else None
    planned_fights = [card for card in result.fights if not card.fight.peaceful] if result else []
    stage_conditions = result.conditions if result else None
    fight_rules = schedule.fight
    reminders = [
        f'Cars start {fight_rules.start_gap}" apart. '
        f'A gap of {fight_rules.escape_gap}" is a getaway.',
        *(conditions.list_reminders(stage_conditions) if stage_conditions else ()),
    ]

    def build_chapter(
        title: str, explanations: list[str], line_up: list[list[CellValue]], road: str
    ) -> Chapter:
        blocks: list[Block] = [Text(f"{text}.") for text in explanations]
        if stage_conditions:
            description = conditions.describe_conditions(stage_conditions)
            terms = briefing.format_fight_conditions(stage_conditions, schedule.visibility)
            blocks.append(Text(f"{description} · {terms}"))
        sections: list[CellValue] = [*road[:12], *[""] * (12 - len(road))]
        blocks += [
            Table("Line-up", _LINE_UP_COLUMNS, line_up, ruled=True),
            Table("Road: straight or curve", [*map(str, range(1, 13))], [sections], ruled=True),
            Table("Crew results", _ACTION_COLUMNS, [[""] * len(_ACTION_COLUMNS)] * 6, ruled=True),
            MessageList("Reminders", [LogRecord(text) for text in reminders]),
        ]
        return Chapter(title, event.name + (f" · stage {result.number}" if result else ""), blocks)

    chapters = [
        build_chapter(
            f"Fight {number}",
            briefing.list_fight_causes(result, card, event.entrants),
            list(_build_line_up_rows(event, result, card, fight_rules.start_gap)),
            "".join("SC"[curve] for curve in card.road),
        )
        for number, card in enumerate(planned_fights, 1)
        if result
    ]
    blank_chapter = build_chapter("Fight", [], [[""] * len(_LINE_UP_COLUMNS)] * 4, "")
    return Document("Fight cards", data.campaign, data.referee, chapters or [blank_chapter])


def _build_line_up_rows(
    event: EventRecord, result: StageResult, card: FightState, gap: int
) -> Iterator[list[CellValue]]:
    for index, car in enumerate(card.fight.cars):
        outcome = card.outcomes.get(car) if card.done else None
        yield [
            event.entrants[car],
            f'{index * gap}" back' if index else "front",
            result.speeds.get(car),
            join_names(result.people[seat] for seat in result.crews[car]),
            fights.describe_outcome(outcome, lambda c: event.entrants[c].name) if outcome else "",
        ]


def build_team_sheets(data: ExportData) -> Document:
    """Return one page for each team and one for each of its vehicles."""
    if not data.teams:
        raise ValidationError("The campaign has no teams yet.")
    chapters = []
    for team in data.teams:
        chapters.append(_build_team_sheet(team))
        chapters += [_build_vehicle_sheet(team, vehicle) for vehicle in team.vehicles]
    return Document("Team sheets", data.campaign, data.referee, chapters)


def _build_team_sheet(team: TeamRecord) -> Chapter:
    crew: list[list[CellValue]] = [
        [
            member.name,
            member.seat,
            ", ".join(f"{name} {level} ({n})" for name, (n, level) in member.skills.items()),
            member.prestige,
            member.kills,
        ]
        for member in team.members
        if not member.dead
    ]
    money: list[CellValue] = [Amount(amount, Unit.MONEY) for amount in team.money.values()]
    cars: list[list[CellValue]] = [[v.name, v.kind.value, v.hc, v.top_speed] for v in team.vehicles]
    blocks: list[Block] = [
        Table("Crew", ["Name", "Seat", "Skills (points)", "Prestige", "Kills"], crew, ruled=True),
        Table("Vehicles", ["Name", "Kind", "HC", "Top speed"], cars, ruled=True),
        Table("Finances", ["Cash", "Debt", "Arrears"], [money or [""] * 3, [""] * 3], ruled=True),
    ]
    return Chapter(
        team.entrant_info.name, f"Team {team.entrant_info.number}", blocks, team.entrant_info.colour
    )


def _build_vehicle_sheet(team: TeamRecord, vehicle: VehicleRecord) -> Chapter:
    figures = {
        "Type": vehicle.kind.capitalize(),
        "HC": vehicle.hc,
        "Top speed": vehicle.top_speed,
        "Weight": vehicle.weight,
    }
    blocks = [
        record_sheets.build_figure_grid(figures),
        *record_sheets.build_damage_grids(vehicle.kind, vehicle.design or Design(), vehicle.damage),
    ]
    subtitle = " · ".join(filter(None, (team.entrant_info.name, join_names(vehicle.crew))))
    return Chapter(vehicle.name, subtitle, blocks, team.entrant_info.colour)
