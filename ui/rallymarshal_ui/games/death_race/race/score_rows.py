"""The rows of the score table, for the Scores panel and the timeline."""

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.state import StageState
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.games.death_race.rules.result import Score
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.cells import Cell, Column, Row, create_entrant_cell

COLUMNS = (Column("By", 44), Column("Description"), Column("Points", 58, align_right=True))


def build_score_row(score: Score, entrant_info: EntrantInfo | None) -> Row:
    cells = [
        Cell(plate=(entrant_info.number, entrant_info.colour), explanation=entrant_info.name)
        if entrant_info
        else Cell(),
        Cell(score.description, note=score.method or ""),
        Cell(
            str(score.points),
            "text" if entrant_info else "faint",
            True,
            explanation=score.explanation,
        ),
    ]
    return Row(score.person or score.racer, cells)


def build_past_stage_table(
    session: CampaignSession, stage_state: StageState
) -> tuple[list[Column], list[Row]]:
    entrant_infos, rows = entrants.get_entrant_infos(session.db, stage_state.event.id), []
    for score in stage_state.result.scores:
        entrant_info = entrant_infos.get(score.racer)
        row = build_score_row(score, entrant_info)
        scorer_cell = create_entrant_cell(entrant_info) if entrant_info else Cell("Nobody", "faint")
        rows.append(Row(row.key, [Cell(str(score.section), "muted"), scorer_cell, *row.cells[1:]]))
    return [Column("Section", 66), Column("Scored by", 240), *COLUMNS[1:]], rows
