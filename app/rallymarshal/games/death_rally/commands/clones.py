"""Commands for clones and ransoms."""

from rallymarshal.campaign.ledger.postings import get_balance
from rallymarshal.campaign.roster import teams
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation, Term, Unit
from rallymarshal.core.ids import CharacterId
from rallymarshal.core.ledger import Account, OwnerType
from rallymarshal.core.money import format_money
from rallymarshal.core.text import clean_text
from rallymarshal.games.death_rally.commands import body_armor, roster
from rallymarshal.games.death_rally.commands.transactions import (
    create_payment_posting,
    create_posting,
    create_zeroing_posting,
    get_rally_rules,
    record_transaction,
    resolve_price,
)
from rallymarshal.games.death_rally.rules.accounts import (
    get_captive_account,
    get_clone_account,
    get_wounds_account,
)
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Character

FREE, PROGRAMMED, BLANK = CLONE_STATES = "free", "programmed", "blank"
"""In order of activation."""


def get_lost_body_account(character_id: CharacterId) -> Account:
    """Return the account that is 1 from a refused ransom until a clone is activated."""
    return Account("lost body", OwnerType.CHARACTER, character_id)


def get_clone_counts(db: Database, character_id: CharacterId) -> dict[str, int]:
    counts = {
        state: get_balance(db, get_clone_account(character_id, state)) for state in CLONE_STATES
    }
    return {state: clone_count for state, clone_count in counts.items() if clone_count > 0}


def get_next_clone_state(db: Database, character_id: CharacterId) -> str | None:
    """Return the state of the next clone to activate, or None. A blank clone requires the body."""
    is_body_lost = get_balance(db, get_lost_body_account(character_id))
    return next(
        (s for s in get_clone_counts(db, character_id) if not (is_body_lost and s == BLANK)), None
    )


def compute_clone_fee(
    db: Database, *, clone: bool = False, programming: bool = False
) -> Explanation:
    rules = get_rally_rules(db)
    terms = [Term(rules.clones.price, "clone")] * clone
    terms += [Term(rules.clones.programming, "programming")] * programming
    return rules.build_explanation("clones", "Gold Cross", *terms, unit=Unit.MONEY)


def order_clone(
    db: Database,
    *,
    character_id: CharacterId,
    programmed: bool = False,
    cost: int | None = None,
    override: str = "",
) -> None:
    character = _require_available_character(db, character_id)
    rally = roster.find_unsettled_rally(db, character.team_id)
    violations = [f"No clone can be ordered now that {rally.name} has started."] if rally else []
    state = PROGRAMMED if programmed else BLANK
    text = f"A {state} clone of {character.name}"
    cost, explanation = resolve_price(
        text, compute_clone_fee(db, clone=True, programming=programmed), cost
    )
    postings = [
        create_payment_posting(db, character.team_id, cost, explanation, override, violations),
        create_posting(get_clone_account(character_id, state), 1, "Ordered"),
    ]
    record_transaction(
        db, character.team_id, "an entry", f"{text}, for {format_money(cost)}", postings
    )


def program_clone(
    db: Database, *, character_id: CharacterId, cost: int | None = None, override: str = ""
) -> None:
    character = _require_available_character(db, character_id)
    if BLANK not in get_clone_counts(db, character_id):
        raise ValidationError(f"{character.name} has no blank clone to program.")
    text = f"Programming a clone of {character.name}"
    cost, explanation = resolve_price(text, compute_clone_fee(db, programming=True), cost)
    postings = [
        create_payment_posting(db, character.team_id, cost, explanation, override),
        create_posting(get_clone_account(character_id, BLANK), -1, "Programmed"),
        create_posting(get_clone_account(character_id, PROGRAMMED), 1, "Programmed"),
    ]
    record_transaction(
        db, character.team_id, "an entry", f"{text}, for {format_money(cost)}", postings
    )


def activate_clone(
    db: Database, *, character_id: CharacterId, cost: int | None = None, override: str = ""
) -> None:
    character, rules = db.get_row(Character, character_id), get_rally_rules(db)
    name, state = character.name, get_next_clone_state(db, character_id)
    if character.dismissed or not get_balance(db, ledger.get_dead_account(character_id)):
        raise ValidationError(f"Can't activate a clone: {name} isn't a dead member of the team.")
    if get_balance(db, get_captive_account(character_id)):
        raise ValidationError(f"The body of {name} is held for ransom. Pay it or refuse it first.")
    if state is None:
        has_blank_clone = BLANK in get_clone_counts(db, character_id)
        raise ValidationError(
            f"{name} has no clone" + (" that can do without the body." if has_blank_clone else ".")
        )
    is_team_full = (
        len(teams.get_living_characters(db, (character.team_id,))) >= rules.team.characters
    )
    violations = [f"A team has at most {rules.team.characters} characters."] * is_team_full
    text = f"A clone of {name} wakes"
    cost, explanation = resolve_price(text, compute_clone_fee(db, programming=state == BLANK), cost)
    postings = [
        create_payment_posting(db, character.team_id, cost, explanation, override, violations),
        create_posting(get_clone_account(character_id, state), -1, "Activated"),
        *(
            create_zeroing_posting(db, account(character_id), "A clone woke")
            for account in (
                ledger.get_dead_account,
                get_wounds_account,
                get_lost_body_account,
            )
        ),
    ]
    if get_balance(db, get_lost_body_account(character_id)):
        explanation = rules.build_explanation("ransoms", "Never ransomed")
        postings.append(
            create_posting(
                ledger.get_prestige_account(character_id), rules.ransoms.clone_prestige, explanation
            )
        )
    record_transaction(db, character.team_id, "clone", text, postings, public=True)


def destroy_clone(db: Database, *, character_id: CharacterId, state: str, cause: str = "") -> None:
    character = db.get_row(Character, character_id)
    if state not in get_clone_counts(db, character_id):
        raise ValidationError(f"{character.name} has no {state} clone.")
    explanation = clean_text(cause) or "Destroyed"
    text = f"A {state} clone of {character.name} is lost: {explanation}"
    postings = [create_posting(get_clone_account(character_id, state), -1, explanation)]
    record_transaction(db, character.team_id, "an entry", text, postings)


def compute_ransom(db: Database, character_id: CharacterId) -> Explanation:
    rules = get_rally_rules(db)
    prestige = get_balance(db, ledger.get_prestige_account(character_id))
    full_ransom = max(prestige, 0) * rules.ransoms.per_prestige
    terms = [Term(full_ransom, f"for {prestige} prestige")]
    if get_balance(db, ledger.get_dead_account(character_id)):
        terms.append(
            Term(full_ransom * rules.ransoms.body_percent // 100 - full_ransom, "only a body")
        )
    return rules.build_explanation("ransoms", "Ransom", *terms, unit=Unit.MONEY)


def pay_ransom(
    db: Database, *, character_id: CharacterId, cost: int | None = None, override: str = ""
) -> None:
    character = _require_captive(db, character_id)
    cost, explanation = resolve_price(
        f"Ransom for {character.name}", compute_ransom(db, character_id), cost
    )
    postings = [
        create_payment_posting(db, character.team_id, cost, explanation, override),
        create_zeroing_posting(db, get_captive_account(character_id), "Ransomed"),
    ]
    record_transaction(
        db, character.team_id, "ransom", f"{character.name} is ransomed", postings, public=True
    )


def refuse_ransom(db: Database, *, character_id: CharacterId) -> None:
    character, explanation = _require_captive(db, character_id), "Never ransomed"
    is_alive = not get_balance(db, ledger.get_dead_account(character_id))
    postings = [
        create_zeroing_posting(db, get_captive_account(character_id), explanation),
        create_posting(ledger.get_dead_account(character_id), int(is_alive), explanation),
        create_posting(get_lost_body_account(character_id), 1, explanation),
        *body_armor.create_suit_removal_postings(
            db, character_id, explanation, return_to_stock=False
        ),
    ]
    text = (
        f"{character.name} dies unransomed" if is_alive else f"The body of {character.name} is lost"
    )
    record_transaction(db, character.team_id, "ransom", text, postings, public=True)


def _require_captive(db: Database, character_id: CharacterId) -> Character:
    character = db.get_row(Character, character_id)
    if not get_balance(db, get_captive_account(character_id)):
        raise ValidationError(f"{character.name} isn't held for ransom.")
    return character


def _require_available_character(db: Database, character_id: CharacterId) -> Character:
    character = db.get_row(Character, character_id)
    if character not in roster.get_available_characters(db, (character.team_id,)):
        raise ValidationError(
            f"{character.name} must be alive and free to order or program a clone."
        )
    return character
