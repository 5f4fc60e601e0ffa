"""The command bar's menu that rerolls, replaces and edits an encounter's enemy vehicles."""

from collections.abc import Callable
from functools import partial

from rallymarshal.car_wars.design.stats import compute_stats
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.money import format_money
from rallymarshal.games.death_rally.commands import designs, enemies
from rallymarshal.games.death_rally.commands.enemies import EncounterEnemies, Enemy
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.widgets.factories import ValueComboBox
lazy from rallymarshal_ui.games.death_rally.designer.draft import Draft, DraftEditor, EnemyReference


class EnemyMenu:
    def __init__(self, input_controller: InputController, car: int) -> None:
        self._show_menu, self._session = (
            input_controller.show_numbered_menu,
            input_controller.session,
        )
        self._stage_id, self._car = self._session.stage_id, car

    def show_actions(self) -> None:
        self._show_menu(
            "Enemies",
            [
                ("Reroll all", partial(self._reroll_enemy, None)),
                ("Reroll one", partial(self._select_enemy, self._reroll_enemy)),
                ("Replace from library", partial(self._select_enemy, self._select_design)),
                ("Edit in designer", partial(self._select_enemy, self._edit_design)),
            ],
        )

    def _get_enemies(self) -> EncounterEnemies:
        encounter_enemies = enemies.get_enemies(self._session.db, self._stage_id, self._car)
        if encounter_enemies is None:
            raise ValidationError("That car has no encounter with enemies.")
        return encounter_enemies

    def _select_enemy(self, on_selected: Callable[[Enemy], object]) -> None:
        members = self._get_enemies().members
        if len(members) == 1:
            on_selected(members[0])
        else:
            self._show_menu(
                "Select the enemy", [(e.name, partial(on_selected, e)) for e in members]
            )

    def _reroll_enemy(self, enemy: Enemy | None) -> None:
        self._session.run_command(
            enemies.reroll_enemies,
            stage_id=self._stage_id,
            car=self._car,
            number=enemy.number if enemy else None,
        )

    def _edit_design(self, enemy: Enemy) -> None:
        editor = DraftEditor.get_instance(self._session)
        reference = EnemyReference(self._stage_id, self._car, enemy.number, enemy.name)
        draft = Draft(enemy.design or editor.design, enemy=reference)
        if self._session.try_operation(lambda: editor.set_draft(draft)):
            self._session.page_requested.emit("designer")

    def _select_design(self, enemy: Enemy) -> None:
        self._session.open_dialog(ReplaceEnemyDialog, self._car, self._get_enemies(), enemy)


class ReplaceEnemyDialog(CommandDialog):
    """Lists the library: the encounter's vehicle type first, by nearness to the enemy's cost."""

    def __init__(
        self, session: CampaignSession, car: int, encounter_enemies: EncounterEnemies, enemy: Enemy
    ) -> None:
        group, catalog, options = encounter_enemies.group, encounter_enemies.catalog, []
        for design in designs.list_library_designs(session.db):
            try:
                cost = compute_stats(catalog, design).total_cost
            except ValidationError:  # The enemies' catalog lacks one of its parts.
                continue
            body = catalog.bodies[design.body_id]
            sort_key = body.kind != group.vehicle, cost > enemy.cost, abs(cost - enemy.cost)
            options.append(
                (sort_key, f"{design.name} · {body.name} · {format_money(cost)}", design)
            )
        if not options:
            raise ValidationError("The library has no design that this catalog can build.")
        options.sort(key=lambda option: option[0])
        scope = f"for all {group.count}" if group.is_budget_shared else "for each vehicle"
        intro = f"The budget is {format_money(group.budget)} {scope}."
        super().__init__(session, f"Replace {enemy.name}", ok_text="Replace", intro=intro)
        self._stage_id = session.stage_id
        self._car, self._number = car, enemy.number
        self.design_combo = self.add_field("Design", ValueComboBox([o[1:] for o in options]))

    def submit_form(self) -> None:
        self.session.campaign.execute_command(
            enemies.set_enemy_design,
            stage_id=self._stage_id,
            car=self._car,
            number=self._number,
            design=self.design_combo.value,
            override=self.override_reason,
        )
