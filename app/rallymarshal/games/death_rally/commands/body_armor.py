"""Body armor, which moves between a team's stock and its characters."""

from collections import Counter

from msgspec.structs import replace

from rallymarshal.campaign.ledger.postings import get_balances, post_action
from rallymarshal.car_wars.vehicles import Part
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import CharacterId, TeamId
from rallymarshal.core.ledger import Account, OwnerType, Posting
from rallymarshal.games.death_rally.commands import roster, stock, vehicle_validation
from rallymarshal.games.death_rally.commands.transactions import (
    create_posting,
    get_rally_rules,
    record_transaction,
)
from rallymarshal.games.death_rally.rules.repairs import BODY_ARMOR
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Character, Event, RefereeAction, Spare

_STAGE_HITS_KIND = "suit hits"


def get_worn_armor_account(character_id: CharacterId, spare: str) -> Account:
    return Account("worn", OwnerType.CHARACTER, character_id, spare)


def get_worn_suit(db: Database, character_id: CharacterId) -> Spare | None:
    team_id = db.get_row(Character, character_id).team_id
    accounts = get_balances(db, OwnerType.CHARACTER, (character_id,))
    return next(
        (stock.get_spare(db, team_id, a.detail) for a in accounts if a.kind == "worn"), None
    )


def list_suits_in_stock(db: Database, team_id: TeamId) -> list[Spare]:
    return [spare for spare in stock.list_spares(db, team_id) if spare.part.category == BODY_ARMOR]


def list_suits_for_sale(db: Database) -> list[Part]:
    price_list = get_rally_rules(db).price_list.items()
    return [
        Part(name, e.category, e.dp, e.price) for name, e in price_list if e.category == BODY_ARMOR
    ]


def create_suit_removal_postings(
    db: Database, character_id: CharacterId, explanation: str, *, return_to_stock: bool = True
) -> list[Posting]:
    if (suit := get_worn_suit(db, character_id)) is None:
        return []
    postings = [create_posting(get_worn_armor_account(character_id, suit.name), -1, explanation)]
    return [
        *postings,
        stock.add_to_stock(
            db, suit.team_id, suit.part, int(return_to_stock), explanation, hits=suit.hits
        ),
    ]


def equip_suit(db: Database, *, character_id: CharacterId, spare: str) -> None:
    """Equip `spare`, and return the previous suit to stock. An empty `spare` equips nothing."""
    character = db.get_row(Character, character_id)
    team_id, name = character.team_id, character.name
    postings = create_suit_removal_postings(db, character_id, f"Taken off by {name}")
    if spare:
        if character not in roster.get_available_characters(db, (team_id,)):
            raise ValidationError(f"{name} must be alive and free to put armor on.")
        if spare not in (suit.name for suit in list_suits_in_stock(db, team_id)):
            raise ValidationError(f"The team has no body armor called “{spare[:60]}” in stock.")
        postings.append(stock.take_from_stock(db, team_id, spare, 1, f"Worn by {name}"))
        postings.append(create_posting(get_worn_armor_account(character_id, spare), 1, "Put on"))
    elif not postings:
        raise ValidationError(f"{name} wears no body armor.")
    record_transaction(
        db, team_id, "an entry", f"{name} wears {spare or 'no body armor'}", postings
    )


def apply_suit_hits(db: Database, *, character_id: CharacterId, hits: int) -> int:
    """Return the excess damage. Suits can't be repaired, so one at 0 DP is removed."""
    name, suit = db.get_row(Character, character_id).name, get_worn_suit(db, character_id)
    if suit is None:
        raise ValidationError(f"{name} wears no body armor.")
    if not 1 <= hits <= vehicle_validation.MAX_DP:
        raise ValidationError(
            f"Hits must be from 1 to {vehicle_validation.MAX_DP:,}, not {hits:,}."
        )
    total_hits = suit.hits + hits
    postings = [
        create_posting(get_worn_armor_account(character_id, suit.name), -1, "Hit"),
        *_create_wearing_postings(db, character_id, suit, total_hits, "Hit"),
    ]
    record_transaction(
        db, suit.team_id, "an entry", f"The {suit.part.name} of {name} takes {hits}", postings
    )
    return max(total_hits - (suit.part.dp or total_hits), 0)


def _create_wearing_postings(
    db: Database, character_id: CharacterId, suit: Spare, hits: int, explanation: str
) -> list[Posting]:
    """Return the posting that equips `suit` with `hits`, or none if they destroy it."""
    if suit.part.dp is not None and hits >= suit.part.dp:
        return []
    posting = stock.add_to_stock(db, suit.team_id, suit.part, 1, explanation, hits=hits)
    return [replace(posting, account=get_worn_armor_account(character_id, posting.account.detail))]


def apply_stage_suit_hits(db: Database, event: Event, result: StageResult) -> None:
    """Apply the difference between the suit hits of a closed stage and those recorded for it."""
    hit_counts: Counter[CharacterId] = Counter()
    for damage in (damage for car in result.speeds for damage in result.list_damage(car)):
        hit_counts.update(damage.suit_hits)
    hit_suits: dict[CharacterId, tuple[str, int]] = {}
    for action in db.find_rows(RefereeAction.Filter(event_id=event.id, kind=_STAGE_HITS_KIND)):
        if action.detail["stage"] == result.number:
            character_id, hits = action.detail["character"], action.detail["hits"]
            hit_counts[character_id] -= hits
            name, previous_hits = hit_suits.get(character_id, ("", 0))
            hit_suits[character_id] = name or action.detail.get("suit", ""), previous_hits + hits
    for character_id, hits in ((c, hits) for c, hits in hit_counts.items() if hits):
        suit = get_worn_suit(db, character_id)
        if hits > 0 and suit:
            apply_suit_hits(db, character_id=character_id, hits=hits)
        elif hits < 0 and hit_suits[character_id][0]:
            _revert_suit_hits(db, character_id, *hit_suits[character_id], -hits)
        detail = {"stage": result.number, "character": character_id, "hits": hits}
        detail_with_suit = {**detail, "suit": suit.name if suit and hits > 0 else ""}
        post_action(db, _STAGE_HITS_KIND, (), event=event, detail=detail_with_suit)


def _revert_suit_hits(
    db: Database, character_id: CharacterId, spare: str, stage_hits: int, reverted_hits: int
) -> None:
    """Remove `reverted_hits` of the `stage_hits` that the suit `spare` took, worn or in stock.

    A suit that they destroyed is worn again, or returns to stock if its wearer has another.
    """
    character, worn = db.get_row(Character, character_id), get_worn_suit(db, character_id)
    suit, text = stock.get_spare(db, character.team_id, spare), "Corrected"
    total_hits, postings = suit.hits + stage_hits, []
    is_worn = worn is None and character in roster.get_available_characters(db, (suit.team_id,))
    if suit.part.dp is None or total_hits < suit.part.dp:
        candidates = filter(None, (worn, *list_suits_in_stock(db, suit.team_id)))
        current = next(
            (s for s in candidates if s.part == suit.part and s.hits >= total_hits), None
        )
        if current is None:
            return
        total_hits, is_worn = current.hits, current is worn
        postings.append(
            create_posting(get_worn_armor_account(character_id, current.name), -1, text)
            if is_worn
            else stock.take_from_stock(db, suit.team_id, current.name, 1, text)
        )
    hits = total_hits - reverted_hits
    if is_worn:
        postings += _create_wearing_postings(db, character_id, suit, hits, text)
    elif suit.part.dp is None or hits < suit.part.dp:
        postings.append(stock.add_to_stock(db, suit.team_id, suit.part, 1, text, hits=hits))
    text = f"The {suit.part.name} of {character.name} regains {reverted_hits}"
    record_transaction(db, suit.team_id, "an entry", text, postings)


def update_body_armor(
    db: Database,
    *,
    character_id: CharacterId,
    suit: Part | str | None,
    hits: int = 0,
    override: str = "",
) -> int:
    """Equip `suit`, apply `hits`, and return the excess damage.

    `suit` is a Part to buy, the name of a spare in stock, or None to keep the current suit.
    """
    if isinstance(suit, Part):
        team_id = db.get_row(Character, character_id).team_id
        suit = stock.buy_spares(db, team_id=team_id, part=suit, override=override)
    if suit is not None:
        equip_suit(db, character_id=character_id, spare=suit)
    return apply_suit_hits(db, character_id=character_id, hits=hits) if hits else 0
