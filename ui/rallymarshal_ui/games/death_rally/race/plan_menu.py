"""The Edit plan menu, which splits, merges, reorders, skips and adds fights."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox

from rallymarshal.campaign.roster import entrants
from rallymarshal.core.text import join_names
from rallymarshal.games.death_rally.commands import fights
from rallymarshal.games.death_rally.rules import overtakes
from rallymarshal.games.death_rally.rules.overtakes import FightPlan
from rallymarshal.games.death_rally.rules.result import FightState, StageResult
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import (
    create_scroll_area,
    create_vbox,
    escape_mnemonics,
    wrap_layout,
)


def build_plan_menu(
    session: CampaignSession, card: FightState | None
) -> list[tuple[str, Callable[[], object]] | None]:
    """Return (label, callback) items for the selected card. None is a separator."""
    stage_state = session.stage_state
    assert stage_state is not None
    result: StageResult = session.result
    entrant_infos, order = (
        entrants.get_entrant_infos(session.db, stage_state.event.id),
        list(result.starts),
    )

    def bind_edit(transform: Callable[..., FightPlan], **arguments: object) -> Callable[[], object]:
        bound_transform = partial(transform, **arguments)
        return partial(
            session.run_command,
            fights.edit_fight_plan,
            stage_id=stage_state.stage.id,
            edit=bound_transform,
        )

    def prompt_for_cars(
        title: str, cars: Sequence[int], transform: Callable[[FightPlan, list[int]], FightPlan]
    ) -> None:
        session.open_dialog(SelectCarsDialog, title, cars, transform)

    menu_items: list[tuple[str, Callable[[], object]] | None] = []
    if card and not card.is_encounter_alone:
        fight, fight_id = card.fight, card.fight.id
        peace_label = "Convert to fight" if fight.peaceful else "Skip fight"
        split_fight = partial(
            prompt_for_cars,
            "Split fight",
            fight.cars,
            lambda plan, cars: overtakes.split_fight(plan, fight_id, cars),
        )
        if not card.lapsed:
            menu_items.append(
                (peace_label, bind_edit(overtakes.toggle_peaceful, fight_id=fight_id))
            )
        if len(fight.cars) > 2:
            menu_items.append(("Split…", split_fight))
        menu_items += [
            ("Move earlier", bind_edit(overtakes.move_fight, fight_id=fight_id, offset=-1)),
            ("Move later", bind_edit(overtakes.move_fight, fight_id=fight_id, offset=1)),
        ]
        menu_items += [
            (
                f"Merge with {join_names(entrant_infos[car].name for car in other.fight.cars)}",
                bind_edit(
                    overtakes.merge_fights, fight_id=fight_id, other_id=other.fight.id, order=order
                ),
            )
            for other in result.fights
            if other.fight != fight and not other.is_encounter_alone
        ]
        menu_items.append(None)
    add_fight = partial(
        prompt_for_cars,
        "Add fight",
        list(result.projected),
        partial(overtakes.add_fight, order=order),
    )
    replan = partial(session.run_command, fights.reset_fight_plan, stage_id=stage_state.stage.id)
    return [*menu_items, ("Add fight…", add_fight), ("Recalculate plan", replan)]


class SelectCarsDialog(FormDialog):
    def __init__(
        self,
        session: CampaignSession,
        title: str,
        cars: Sequence[int],
        transform: Callable[[FightPlan, list[int]], FightPlan],
    ) -> None:
        super().__init__(session.window, title, width=360)
        assert session.stage_state is not None
        self._session, self._stage_id, self._transform = (
            session,
            session.stage_state.stage.id,
            transform,
        )
        entrant_infos = entrants.get_entrant_infos(session.db, session.stage_state.event.id)
        self.checkboxes = {
            car: QCheckBox(
                escape_mnemonics(f"{entrant_infos[car].number}  {entrant_infos[car].name}", 40)
            )
            for car in cars
        }
        self.body.addWidget(
            create_scroll_area(wrap_layout(create_vbox(*self.checkboxes.values(), None)))
        )

    def submit_form(self) -> None:
        cars = [car for car, box in self.checkboxes.items() if box.isChecked()]
        self._session.campaign.execute_command(
            fights.edit_fight_plan,
            stage_id=self._stage_id,
            edit=lambda plan: self._transform(plan, cars),
        )
