"""The dialogs that change one character: name, seat, points, wounds, armor and death."""

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.car_wars.vehicles import Part
from rallymarshal.core.answer_types import parse_integer
from rallymarshal.core.ids import CharacterId, TeamId, VehicleId
from rallymarshal.core.money import format_money
from rallymarshal.core.text import format_count, format_signed
from rallymarshal.games.death_rally.commands import body_armor, characters, roster
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.rules.accounts import get_wounds_account
from rallymarshal.games.death_rally.rules.fights import FATE_CHOICE
from rallymarshal.games.death_rally.rules.result import Fate
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Character, Vehicle
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.widgets.dialog import parse_optional
from rallymarshal_ui.widgets.factories import ValueComboBox, create_line_edit

SEATS_INTRO = "Once a stage's speeds are revealed, a change counts from the next stage."


def _get_character_name(session: CampaignSession, character_id: CharacterId) -> str:
    return session.db.get_row(Character, character_id).name


def create_rename_dialog(session: CampaignSession, character_id: CharacterId) -> CommandDialog:
    dialog = CommandDialog(session, "Rename character", "Rename")
    name = dialog.add_field("Name", create_line_edit(_get_character_name(session, character_id)))
    name.selectAll()
    dialog.on_submit = lambda: dialog.execute_command(
        teams.rename_character, character_id=character_id, name=name.text()
    )
    return dialog


def create_dismiss_dialog(session: CampaignSession, character_id: CharacterId) -> CommandDialog:
    intro = "Their prestige and their clones leave with them. Their career is kept."
    dialog = CommandDialog(
        session, f"Dismiss {_get_character_name(session, character_id)}", "Dismiss", intro
    )
    dialog.on_submit = lambda: dialog.execute_command(
        characters.dismiss_character, character_id=character_id, override=dialog.override_reason
    )
    return dialog


def list_seat_options(db: Database, team_id: TeamId) -> list[tuple[str, CharacterId | None]]:
    return [
        ("Nobody", None),
        *((c.name, c.id) for c in roster.get_available_characters(db, (team_id,))),
    ]


def create_vehicle_seats_dialog(session: CampaignSession, vehicle_id: VehicleId) -> CommandDialog:
    vehicle = session.db.get_row(Vehicle, vehicle_id)
    dialog = CommandDialog(session, f"Crew of {vehicle.name}", "Apply", SEATS_INTRO)
    # The override warning would reveal who is knocked out.
    dialog.require_private_access(vehicle.team_id)
    options = list_seat_options(dialog.db, vehicle.team_id)
    driver = dialog.add_field(
        "Driver", ValueComboBox[CharacterId | None](options, vehicle.driver_id)
    )
    gunner = dialog.add_field(
        "Gunner", ValueComboBox[CharacterId | None](options, vehicle.gunner_id)
    )
    dialog.on_submit = lambda: dialog.execute_command(
        roster.change_seats,
        vehicle_id=vehicle_id,
        driver_id=driver.value,
        gunner_id=gunner.value,
        override=dialog.override_reason,
    )
    return dialog


def create_seat_dialog(session: CampaignSession, character_id: CharacterId) -> CommandDialog:
    dialog = CommandDialog(
        session,
        f"Seat {_get_character_name(session, character_id)}",
        "Apply",
        "The seat's current occupant joins the support crew.",
    )
    dialog.require_private_access(dialog.db.get_row(Character, character_id).team_id)
    current_seat = (VehicleId(0), False)
    options = [("Support crew", current_seat)]
    for vehicle in teams.get_team_vehicles(
        dialog.db, dialog.db.get_row(Character, character_id).team_id
    ):
        for title, occupant_id in (("Driver", vehicle.driver_id), ("Gunner", vehicle.gunner_id)):
            options.append((f"{title} of {vehicle.name}", (vehicle.id, title == "Driver")))
            current_seat = options[-1][1] if occupant_id == character_id else current_seat
    seat_combo = dialog.add_field("Seat", ValueComboBox(options, current_seat))
    dialog.on_submit = lambda: dialog.execute_command(
        characters.assign_seat,
        character_id=character_id,
        vehicle_id=seat_combo.value[0],
        drives=seat_combo.value[1],
        override=dialog.override_reason,
    )
    return dialog


def create_points_dialog(session: CampaignSession, character_id: CharacterId) -> CommandDialog:
    available_points = postings.get_balance(
        session.db, characters.get_general_points_account(character_id)
    )
    points_text = format_count(available_points, "general point")
    intro = f"{points_text} available. You can award points, spend points, or both."
    dialog = CommandDialog(
        session, f"Points for {_get_character_name(session, character_id)}", "Apply", intro
    )
    award_edit = dialog.add_field("Award", create_line_edit(placeholder="General points"))
    reason_edit = dialog.add_field(
        "Reason", create_line_edit(placeholder=characters.DEFAULT_AWARD_REASON)
    )
    skill_names = dict.fromkeys(
        [
            *characters.get_skill_points(dialog.db, character_id),
            *get_rally_rules(dialog.db).skills.names,
        ]
    )
    spend_edit = dialog.add_field("Spend", create_line_edit(placeholder="Points"))
    skill = dialog.add_field("Skill", ValueComboBox([(name, name) for name in skill_names]))
    other_skill_edit = dialog.add_field("Other skill", create_line_edit(placeholder="Skill name"))

    dialog.on_submit = lambda: dialog.execute_command(
        characters.award_points,
        character_id=character_id,
        given=parse_optional(award_edit, parse_integer),
        reason=reason_edit.text(),
        spent=parse_optional(spend_edit, parse_integer),
        skill=other_skill_edit.text().strip() or skill.value,
        override=dialog.override_reason,
    )
    return dialog


def create_wounds_dialog(session: CampaignSession, character_id: CharacterId) -> CommandDialog:
    dialog, table = (
        CommandDialog(session, f"Wounds of {_get_character_name(session, character_id)}", "Apply"),
        get_rally_rules(session.db).wounds,
    )
    dialog.require_private_access(dialog.db.get_row(Character, character_id).team_id)
    options = [("Fit, or healed", 0)] + [
        (f"{'Knocked out' if n >= table.knocked_out else 'Wounded'} ({format_count(n, 'hit')})", n)
        for n in range(1, table.dead)
    ]
    wound_count = postings.get_balance(dialog.db, get_wounds_account(character_id))
    state, cause = (
        dialog.add_field("Condition", ValueComboBox(options, int(not wound_count))),
        dialog.add_field("Cause", create_line_edit()),
    )
    dialog.on_submit = lambda: dialog.execute_command(
        characters.set_wounds, character_id=character_id, wounds=state.value, cause=cause.text()
    )
    return dialog


def create_armor_dialog(session: CampaignSession, character_id: CharacterId) -> CommandDialog:
    intro = "A removed suit goes into stock. Body armor can't be repaired."
    dialog, team_id = (
        CommandDialog(
            session, f"Body armor of {_get_character_name(session, character_id)}", "Apply", intro
        ),
        session.db.get_row(Character, character_id).team_id,
    )
    dialog.require_private_access(team_id)
    current_suit = body_armor.get_worn_suit(dialog.db, character_id)
    options: list[tuple[str, Part | str | None]] = (
        [(f"Unchanged: {current_suit.name}", None)] if current_suit else []
    )
    options += [
        (f"{s.name}, from stock", s.name)
        for s in body_armor.list_suits_in_stock(dialog.db, team_id)
    ]
    options += [
        (f"{part.name}, bought for {format_money(part.price or 0)}", part)
        for part in body_armor.list_suits_for_sale(dialog.db)
    ]
    suit = dialog.add_field("Suit", ValueComboBox([*options, ("None", "")]))
    hits = dialog.add_field("New hits", create_line_edit(placeholder="0"))

    def submit_armor() -> None:
        hit_count = parse_optional(hits, parse_integer) or 0
        if excess_damage := dialog.execute_command(
            body_armor.update_body_armor,
            character_id=character_id,
            suit=suit.value,
            hits=hit_count,
            override=dialog.override_reason,
        ):
            session.show_message(
                f"{excess_damage} gets through the armor: enter it with W or D.", "warn"
            )

    dialog.on_submit = submit_armor
    return dialog


def create_revert_death_dialog(
    session: CampaignSession, character_id: CharacterId
) -> CommandDialog:
    intro = "For a death entered by mistake. One in a stage is better corrected from the Timeline."
    dialog = CommandDialog(
        session,
        f"Revert the death of {_get_character_name(session, character_id)}",
        "Revert",
        intro,
    )
    reason = dialog.add_field("Reason", create_line_edit())
    prestige = dialog.add_field("Prestige", create_line_edit(placeholder="To restore, such as 2"))
    dialog.on_submit = lambda: dialog.execute_command(
        characters.revert_death,
        character_id=character_id,
        reason=reason.text(),
        prestige=parse_optional(prestige, parse_integer) or 0,
    )
    return dialog


def create_death_dialog(
    session: CampaignSession, character_id: CharacterId, default_cause: str = ""
) -> CommandDialog:
    intro = "For a death outside a stage. One in a fight is recorded on the race page."
    if default_cause:
        intro = "That race's rules leave this to you. The prestige comes from Death Rally's table."
    dialog = CommandDialog(
        session, f"Death of {_get_character_name(session, character_id)}", "Record death", intro
    )
    losses = get_rally_rules(dialog.db).prestige.deaths
    fates = [
        (
            f"{FATE_CHOICE.format_value(fate)} "
            f"({format_signed(losses.get_prestige(fate.value))} prestige)",
            fate,
        )
        for fate in Fate
        if fate.is_fatal
    ]
    fate = dialog.add_field("Type", ValueComboBox(fates, Fate.MUNDANE))
    cause = dialog.add_field("Cause", create_line_edit(default_cause, "For the memorial"))
    prestige = dialog.add_field(
        "Prestige", create_line_edit(placeholder="Leave empty for the default")
    )
    dialog.on_submit = lambda: dialog.execute_command(
        characters.record_death,
        character_id=character_id,
        fate=fate.value,
        cause=cause.text(),
        prestige=parse_optional(prestige, parse_integer),
    )
    return dialog
