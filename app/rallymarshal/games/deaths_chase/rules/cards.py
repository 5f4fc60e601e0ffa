"""The deck. A card is its rank and suit, as in `QH` and `10C`; the Jokers are `RJ` and `BJ`."""

import re
from dataclasses import dataclass
from typing import ClassVar

from rallymarshal.core.answer_types import AnswerType, ChoiceAnswer, Option, convert_value
from rallymarshal.core.dice import RandomSource
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.text import format_count

type Card = str

RED_JOKER, BLACK_JOKER = "RJ", "BJ"
RANKS = (*map(str, range(2, 11)), "J", "Q", "K", "A")
SUITS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}
DECK = (*(rank + suit for rank in RANKS for suit in SUITS), BLACK_JOKER, RED_JOKER)
"""All cards, in ascending order of strength."""

_STRENGTHS = {card: index for index, card in enumerate(DECK)}
_CARD_ALIASES = {"JR": RED_JOKER, "JB": BLACK_JOKER} | {f"T{suit}": f"10{suit}" for suit in SUITS}
_SUIT_TRANSLATION = str.maketrans({pip: letter for letter, pip in SUITS.items()})


def get_card_strength(card: Card | None) -> int:
    """Return the index of `card` in `DECK`, or -1 for None."""
    return -1 if card is None else _STRENGTHS[card]


def get_card_rank(card: Card) -> int:
    """Return 2 to 14, or 15 for a Joker."""
    return 2 + get_card_strength(card) // len(SUITS)


def is_joker(card: Card | None) -> bool:
    return card in (RED_JOKER, BLACK_JOKER)


def is_club(card: Card | None) -> bool:
    return card is not None and card.endswith("C")


def is_red(card: Card) -> bool:
    return card == RED_JOKER or card[-1] in "DH"


def format_card(card: Card) -> str:
    if is_joker(card):
        return "Red Joker" if is_red(card) else "Black Joker"
    return card[:-1] + SUITS[card[-1]]


def parse_cards(text: str) -> list[Card]:
    """Parse any number of cards, with or without spaces: `QH 10c`, `qh10c`, `red joker`."""
    normalized_text = re.sub(
        r"(R)ED\s*JOKER|(B)LACK\s*JOKER", r"\1\2J", text.upper().translate(_SUIT_TRANSLATION)
    )
    parsed_cards = []
    for part in re.findall(r"(?:10|[^\s,])[^\s,]?", normalized_text):
        card = _CARD_ALIASES.get(part, part)
        if card not in _STRENGTHS:
            raise ValidationError(
                f"“{part}” isn't a card. Type them like QH or 10c, and RJ or BJ for a Joker."
            )
        parsed_cards.append(card)
    return parsed_cards


@dataclass(frozen=True)
class CardDrawAnswer(AnswerType[tuple[Card, ...]]):
    """A draw of `size` cards that are not in `drawn_cards`, sorted highest first."""

    size: int
    drawn_cards: frozenset[Card] = frozenset()
    rollable: ClassVar[bool] = True

    def validate_value(self, value: object) -> tuple[Card, ...]:
        hand = convert_value(value, tuple[str, ...])
        if len(hand) != self.size:
            raise ValidationError(
                f"This racer draws {format_count(self.size, 'card')}, not {len(hand)}."
            )
        for card in hand:
            if card not in _STRENGTHS:
                raise ValidationError(f"“{card[:40]}” isn't a card.")
            if card in self.drawn_cards or hand.count(card) > 1:
                raise ValidationError(
                    f"The {format_card(card)} has already been drawn from this deck."
                )
        return tuple(sorted(hand, key=get_card_strength, reverse=True))

    def parse_text(self, text: str) -> tuple[Card, ...]:
        return self.validate_value(parse_cards(text))

    def roll_value(self, rng: RandomSource) -> tuple[Card, ...]:
        # Shuffling the whole deck keeps this draw the same when another racer's is corrected.
        shuffled = sorted(DECK, key=lambda _: rng.random())
        return self.validate_value(
            [card for card in shuffled if card not in self.drawn_cards][: self.size]
        )

    def format_value(self, value: tuple[Card, ...]) -> str:
        return " ".join(map(format_card, value))

    def get_input_hint(self) -> str:
        return "a card, like QH" if self.size == 1 else f"{self.size} cards, like QH 10c"


@dataclass(frozen=True)
class CardChoice(ChoiceAnswer[Card]):
    """A choice of one card from a hand."""

    @classmethod
    def from_hand(cls, hand: tuple[Card, ...]) -> CardChoice:
        return cls(
            tuple(Option(c, format_card(c), str(n) * (n < 10)) for n, c in enumerate(hand, 1))
        )

    def parse_text(self, text: str) -> Card:
        return self.validate_value(" ".join(parse_cards(text)))
