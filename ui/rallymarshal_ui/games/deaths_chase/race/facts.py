"""The strip below the cards, which shows the facts relevant to the current question."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QEvent, QRectF
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from rallymarshal.core.rule_tables import find_range_row
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.core.text import format_signed
from rallymarshal.games.deaths_chase.analysis import piloting_odds
from rallymarshal.games.deaths_chase.rules import answer_keys, cards
from rallymarshal.games.deaths_chase.rules.result import Check, RoundResult, Step
from rallymarshal.games.deaths_chase.rules.tables import Rules
from rallymarshal_ui.games.deaths_chase.race.formatting import (
    Fact,
    build_turn_facts,
    format_dice,
    format_events,
    format_total,
    get_outcome_tone,
)
from rallymarshal_ui.games.deaths_chase.race.round_rows import format_probability
from rallymarshal_ui.models.explanations import format_explanation
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import draw_box, draw_text
from rallymarshal_ui.widgets.keyboard import format_shortcuts

HEIGHT = 76


def build_facts(
    rules: Rules,
    result: RoundResult,
    entrant_infos: Mapping[int, EntrantInfo],
    current_racer: int | None,
    key: str | None,
) -> list[Fact]:
    """Return the facts for the question `key`, which belongs to `current_racer`."""
    if current_racer and key == result.get_keep_key(current_racer):
        return [
            _build_keep_fact(rules, n, card)
            for n, card in enumerate(result.hands[current_racer][:6], 1)
        ]
    if result.active_racer is not None:
        return _build_acting_facts(rules, result, entrant_infos, result.active_racer)
    if result.step is Step.DEAL:
        instructions = (
            "Space deals all cards. With a real deck, type each: QH, 10c, RJ for the red Joker."
        )
        return [Fact("Deal", "One card each: the highest leads the Race Order", instructions)]
    if result.step is Step.PITS:
        instructions = (
            "Play any scenes behind the pits. Press M to apply a resulting modifier or repair."
        )
        return [Fact("Pits", f"A pause before lap {result.lap}", instructions)]
    if current_racer and key and key.startswith(answer_keys.PILOTING_PREFIX):
        return _build_roll_facts(
            rules, entrant_infos[current_racer].name, result.checks[current_racer]
        )
    if result.step in (Step.PILOTING, Step.CARDS):
        instructions = format_shortcuts(
            "Space deals all cards, or type each hand. Spend any Bennies first, with Ctrl+B."
        )
        return [Fact("Cards", "One each, and one more for each raise", instructions)]
    if not result.order:
        return [Fact("The race is over", "Every racer has crashed", "Nobody wins.", "bad")]
    leader = entrant_infos[result.order[0]].name
    if result.is_last:
        return [Fact("Result", f"{leader} wins", tone="accent")]
    is_lap_over = result.round >= result.rounds
    detail = "The racers come into the pits." if is_lap_over else "The deck is shuffled again."
    return [
        Fact(
            f"After {f'lap {result.lap}' if is_lap_over else f'round {result.round}'}",
            f"{leader} leads",
            detail,
        )
    ]


def _build_acting_facts(
    rules: Rules, result: RoundResult, entrant_infos: Mapping[int, EntrantInfo], racer: int
) -> list[Fact]:
    turn = result.turns[racer]
    name = entrant_infos[racer].name
    racer_fact = Fact("Turn", name, format_events(turn.events[-1:], name), "accent")
    facts = [racer_fact, *build_turn_facts(result, entrant_infos)]
    if turn.checks and not (check := turn.checks[-1]).is_final:
        odds = piloting_odds.compute_check_odds(rules, check)
        probability_text = f"{format_probability(odds.success)} to succeed"
        title = check.modifiers.text.removesuffix(" roll")
        facts[-1] = Fact(
            title, format_dice(check), probability_text, "warn", check.breakdown or check.modifiers
        )
    elif turn.damage_rolls:
        damage = turn.damage_rolls[-1]
        detail = damage.text.removeprefix("Damage ")
        facts[-1] = Fact("Damage", str(damage.total), detail, "warn", damage)
    return facts


def _build_roll_facts(rules: Rules, name: str, check: Check) -> list[Fact]:
    odds, modifiers = piloting_odds.compute_check_odds(rules, check), check.modifiers
    terms = ", ".join(f"{format_signed(term.amount)} {term.label}" for term in modifiers.terms)
    facts = [
        Fact("Pilot", name, "Type each die. An ace is 8+5, or 13", "accent"),
        Fact(modifiers.text, format_dice(check), terms or "No modifiers", explanation=modifiers),
        Fact(
            "Chance of success", format_probability(odds.success), f"{rules.trait.success} or more"
        ),
        Fact("Chance of a raise", format_probability(odds.raised), "A second card to choose from"),
    ]
    if outcome := check.outcome:
        tone, total = get_outcome_tone(outcome), format_total(outcome)
        facts.append(Fact("Result", total, str(outcome).capitalize(), tone, check.breakdown))
    return facts


def _build_keep_fact(rules: Rules, number: int, card: cards.Card) -> Fact:
    row = find_range_row(rules.cards, cards.get_card_rank(card))
    detail = row.range + " range" * (row.attack is not None)
    if cards.is_club(card):
        return Fact(
            f"Press {number} to keep",
            cards.format_card(card),
            f"{row.complication}. {detail}",
            "warn",
        )
    return Fact(f"Press {number} to keep", cards.format_card(card), detail)


class FactStrip(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.facts: Sequence[Fact] = ()
        self.setAccessibleName("Current step")

    def show_facts(self, facts: Sequence[Fact]) -> None:
        self.setFixedHeight(theme.scale_pixels(HEIGHT))
        if facts != self.facts:
            self.facts = facts
            self.setAccessibleDescription(". ".join(f"{f.title}: {f.text}" for f in facts))
            self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.facts:
            fact = self.facts[min(event.x() * len(self.facts) // self.width(), len(self.facts) - 1)]
            explanation = (
                format_explanation(fact.explanation)
                if fact.explanation
                else f"{fact.text}\n{fact.detail}".strip()
            )
            QToolTip.showText(event.globalPos(), format_tooltip(explanation), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        px, width = theme.scale_pixels, self.width() / max(len(self.facts), 1)
        with QPainter(self) as painter:
            for index, fact in enumerate(self.facts):
                box = QRectF(index * width + 3, 1, width - 6, self.height() - 2)
                draw_box(painter, box, "ground", radius=6)
                line = QRectF(box.left() + 11, px(6), box.width() - 17, px(18))
                draw_text(painter, line, fact.title, "muted", theme.get_font(11, bold=True))
                value_rect = line.adjusted(0, px(17), 0, px(27))
                draw_text(painter, value_rect, fact.text, fact.tone, theme.get_font(18, bold=True))
                draw_text(
                    painter, line.translated(0, px(45)), fact.detail, "muted", theme.get_font(12)
                )
