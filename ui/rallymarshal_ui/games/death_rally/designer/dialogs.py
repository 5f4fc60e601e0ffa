"""The dialogs that generate a design, buy one and order a refit."""

from itertools import count

from msgspec.structs import replace

from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.rules.seeds import create_campaign_rng
from rallymarshal.car_wars.design.generation_request import GenerationRequest, Role
from rallymarshal.car_wars.design.generator import generate_design
from rallymarshal.car_wars.design.stats import compute_stats
from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import TeamId
from rallymarshal.core.money import format_money, parse_money
from rallymarshal.core.text import format_count
from rallymarshal.games.death_rally.commands import refits, shop
from rallymarshal.games.death_rally.commands.characters import format_driver_warning
from rallymarshal.games.death_rally.commands.enemies import set_enemy_design
from rallymarshal.storage.rows import Stage, Team, Vehicle
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.designer.draft import Draft, DraftEditor, EnemyReference
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.widgets.factories import ValueComboBox, create_checkbox, create_line_edit

_GENERATION_NUMBERS = count()
"""Varies the seed, so that repeating a request gives another design."""


def create_generate_dialog(session: CampaignSession) -> CommandDialog:
    editor = DraftEditor.get_instance(session)
    dialog = CommandDialog(session, "Generate a design", "Generate")
    budget = dialog.add_field("Budget", create_line_edit("$20,000"))
    budget.selectAll()
    kind = dialog.add_field("Type", ValueComboBox((k.capitalize(), k) for k in VehicleKind))
    role = dialog.add_field("Role", ValueComboBox((role.capitalize(), role) for role in Role))
    crews = ("Any", None), ("Driver", 1), ("Driver and gunner", 2)
    crew = dialog.add_field("Crew", ValueComboBox[int | None](crews))
    dropped = dialog.add_field("", create_checkbox("Allow dropped weapons", True))

    def generate_draft() -> None:
        request = GenerationRequest(
            budget=parse_money(budget.text()),
            kind=kind.value,
            role=role.value,
            crew_count=crew.value,
            allows_dropped_weapons=dropped.isChecked(),
        )
        rng = create_campaign_rng(session.db, "designer", next(_GENERATION_NUMBERS))
        editor.set_draft(Draft(generate_design(editor.catalog, request, rng)))

    dialog.on_submit = generate_draft
    return dialog


def create_buy_dialog(session: CampaignSession, team_id: TeamId | None) -> CommandDialog:
    """If team_id is None, the first team that has no vehicle is proposed."""
    db, editor = session.db, DraftEditor.get_instance(session)
    if not (buyers := teams.get_active_teams(db)):
        raise ValidationError("Add a team (Ctrl+T) to buy this design for.")
    team_id = team_id or next((t.id for t in buyers if not teams.get_team_vehicles(db, t.id)), None)
    cost = format_money(compute_stats(editor.catalog, editor.design).total_cost)
    intro = "The team's best unseated characters take the seats."
    dialog = CommandDialog(session, f"Buy {editor.design.name}", "Buy", intro)
    name_edit = dialog.add_field("Name", create_line_edit(editor.design.name))
    name_edit.selectAll()
    team_combo = dialog.add_field("Team", ValueComboBox(((t.name, t.id) for t in buyers), team_id))
    is_paid = dialog.add_field("", create_checkbox(f"Pay {cost} from the team's cash", True))

    def buy_design() -> None:
        vehicle_id = dialog.execute_command(
            shop.buy_design,
            team_id=team_combo.value,
            design=replace(editor.design, name=" ".join(name_edit.text().split())),
            is_paid=is_paid.isChecked(),
            override=dialog.override_reason,
        )
        vehicle, session.selected_team_id = db.get_row(Vehicle, vehicle_id), team_combo.value
        editor.changed.emit()
        message = f"{db.get_row(Team, vehicle.team_id).name} now has {vehicle.name}."
        warning = format_driver_warning(db, vehicle)
        session.show_message(f"{message} {warning}".strip(), "warn" if warning else "good")

    dialog.on_submit = buy_design
    return dialog


def format_refit_summary(plan: refits.RefitPlan) -> str:
    hours = "" if plan.is_immediate else f", about {plan.expected_hours:.1f} hours"
    return f"{format_count(len(plan.jobs), 'job')}{hours}, {format_money(plan.cost.total)}"


def create_enemy_dialog(session: CampaignSession, enemy: EnemyReference) -> CommandDialog:
    editor = DraftEditor.get_instance(session)
    intro = f"This design replaces the vehicle of {enemy.name} in the encounter."
    dialog = CommandDialog(session, f"Apply to {enemy.name}", "Apply", intro)

    def apply_design() -> None:
        dialog.execute_command(
            set_enemy_design,
            stage_id=enemy.stage_id,
            car=enemy.car,
            number=enemy.number,
            design=editor.design,
            override=dialog.override_reason,
        )
        editor.set_draft(Draft(editor.design))
        session.show_event(session.db.get_row(Stage, enemy.stage_id).event_id)

    dialog.on_submit = apply_design
    return dialog


def create_refit_dialog(session: CampaignSession, vehicle: Vehicle) -> CommandDialog:
    design = DraftEditor.get_instance(session).design
    plan = refits.plan_refit(session.db, vehicle.id, design)
    if plan.is_immediate:
        ok_text, note = "Refit", "Outside a rally, the work is done and paid for at once."
        message = f"Refitted {vehicle.name}."
    else:
        ok_text, note = "Send to pit stop", "Each job is paid for when it is done."
        message = f"The jobs on {vehicle.name} are waiting in Paddock ▸ Pit stop."
    intro = f"{format_refit_summary(plan)}. {note}"
    dialog = CommandDialog(session, f"Refit {vehicle.name}", ok_text, intro)

    def order_refit() -> None:
        dialog.execute_command(
            refits.order_refit,
            vehicle_id=vehicle.id,
            design=design,
            override=dialog.override_reason,
        )
        session.show_message(message, "good")

    dialog.on_submit = order_refit
    return dialog
