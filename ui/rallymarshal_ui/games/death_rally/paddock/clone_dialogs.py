"""The dialogs for clones and ransoms."""

from collections.abc import Callable
from functools import partial

from rallymarshal.campaign.ledger import postings
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation
from rallymarshal.core.ids import CharacterId
from rallymarshal.core.text import join_names
from rallymarshal.games.death_rally.commands import clones
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.rules.accounts import get_captive_account
from rallymarshal.storage.rows import Character
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.pages.teams.forms import CommandDialog, PriceEdit
from rallymarshal_ui.widgets.factories import ValueComboBox

CloneOption = tuple[str, Callable[..., None], Explanation | None]
"""The label, the command, and the price (None if there is no charge)."""


def create_clone_dialog(session: CampaignSession, character_id: CharacterId) -> CommandDialog:
    """Offer a ransom for a captive, activation for a dead character, else clone orders."""
    db = session.db
    name, dead = (
        db.get_row(Character, character_id).name,
        postings.get_balance(db, ledger.get_dead_account(character_id)),
    )
    clone_counts = clones.get_clone_counts(db, character_id)
    clones_text = (
        f"Clones: {join_names(f'{n} {state}' for state, n in clone_counts.items()) or 'none'}."
    )
    if postings.get_balance(db, get_captive_account(character_id)):
        loss = -get_rally_rules(db).ransoms.clone_prestige
        intro = (
            f"If refused, {'the body is lost' if dead else 'they die'}, and only a programmed "
            f"clone can be activated, with {loss} less prestige. {clones_text}"
        )
        ransom_options: list[CloneOption] = [
            ("Pay ransom", clones.pay_ransom, clones.compute_ransom(db, character_id)),
            ("Refuse ransom", clones.refuse_ransom, None),
        ]
        return _create_option_dialog(
            session,
            character_id,
            f"Ransom for {'the body of ' * bool(dead)}{name}",
            intro,
            ransom_options,
        )
    if not dead:
        order = partial(clones.order_clone, programmed=True)
        options: list[CloneOption] = [
            ("Order a blank clone", clones.order_clone, clones.compute_clone_fee(db, clone=True)),
            (
                "Order a programmed clone",
                order,
                clones.compute_clone_fee(db, clone=True, programming=True),
            ),
        ]
        if clones.BLANK in clone_counts:
            options.append(
                (
                    "Program a blank clone",
                    clones.program_clone,
                    clones.compute_clone_fee(db, programming=True),
                )
            )
    elif state := clones.get_next_clone_state(db, character_id):
        fee = clones.compute_clone_fee(db, programming=state == clones.BLANK)
        options = [(f"Activate a {state} clone", clones.activate_clone, fee)]
    else:
        raise ValidationError(f"{name} has no clone to activate. Hire someone between rallies.")
    options += [
        (f"Destroy a {s} clone", partial(clones.destroy_clone, state=s), None) for s in clone_counts
    ]
    return _create_option_dialog(session, character_id, f"Clones of {name}", clones_text, options)


def _create_option_dialog(
    session: CampaignSession,
    character_id: CharacterId,
    title: str,
    intro: str,
    options: list[CloneOption],
) -> CommandDialog:
    dialog = CommandDialog(session, title, "Apply", intro)
    dialog.require_private_access(session.db.get_row(Character, character_id).team_id)
    option_combo = dialog.add_field(
        "Action", ValueComboBox([(option[0], option) for option in options])
    )
    price = dialog.add_field("Cost", PriceEdit())

    def update_price() -> None:
        price.set_default_price(option_combo.value[2] or Explanation("No charge"))
        price.setEnabled(option_combo.value[2] is not None)

    def submit_option() -> None:
        payment_kwargs = (
            {"cost": price.value, "override": dialog.override_reason} if price.isEnabled() else {}
        )
        dialog.execute_command(option_combo.value[1], character_id=character_id, **payment_kwargs)

    option_combo.currentIndexChanged.connect(update_price)
    update_price()
    dialog.on_submit = submit_option
    return dialog
