"""The mouse controls of a Segment: the slot board, and the choices for the current question."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QKeyEvent

from rallymarshal.campaign.stages.state import get_standings
from rallymarshal.core.answer_types import Confirmation, RollAnswer
from rallymarshal.core.rule_context import Question
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.games.neon_burn.rules import answer_keys
from rallymarshal.games.neon_burn.rules.pools import PoolAnswer
from rallymarshal.games.neon_burn.rules.result import Die, DieStatus, Grade, SegmentResult, Step
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.games.neon_burn.race import attacks, drawing
from rallymarshal_ui.games.neon_burn.race.formatting import describe_step
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import CENTRE, measure_text
from rallymarshal_ui.widgets.button_panel import ButtonPanel, ButtonSpec
from rallymarshal_ui.widgets.display_list import DisplayList

_STATUS_SUFFIXES = {
    DieStatus.MATCHED: ", matched",
    DieStatus.BEATEN: ", beaten",
    DieStatus.KEPT: ", kept",
}
_SELECTION_MARGIN = 3


class _Choice(NamedTuple):
    name: str
    caption: str
    short_caption: str
    """Replaces `caption` if that doesn't fit."""
    is_selected: bool
    callback: Callable[[], object]


class _SegmentPanel(ButtonPanel):
    def __init__(self, input_controller: InputController, name: str) -> None:
        super().__init__(name)
        self._input_controller = input_controller
        self._result: SegmentResult | None = None
        self._question: Question | None = None
        self._entrant_infos: Mapping[int, EntrantInfo] = {}

    def show_result(self, result: SegmentResult, entrant_infos: Mapping[int, EntrantInfo]) -> None:
        self._result, self._entrant_infos = result, entrant_infos
        self._question = self._input_controller.question
        self.update_content()

    def _select_die(self, die: Die) -> None:
        key = answer_keys.build_placement_key(die.owner, die.index)
        self._input_controller.select_question(key)

    def _describe_die(self, die: Die) -> str:
        description = f"{self._entrant_infos[die.owner].name}'s {die.face}"
        if die.slot:
            description += f" in slot {die.slot}"
        elif die.proposed_slot:
            description += f", suggested for slot {die.proposed_slot}"
        return description + _STATUS_SUFFIXES.get(die.status, "")


class SlotBoard(_SegmentPanel):
    """While a die is being placed, the slots are enabled. Otherwise the placed dice are."""

    def __init__(self, input_controller: InputController) -> None:
        super().__init__(input_controller, "Slots")
        self.setMinimumHeight(theme.scale_pixels(130))

    def build_content(self, background: DisplayList) -> Iterator[ButtonSpec]:
        result, question, entrant_infos = self._result, self._question, self._entrant_infos
        if result is None or not result.slot_count:
            return
        slots, em = result.get_slots(), theme.scale_pixels(13)
        is_placing = question is not None and question.step == Step.PLACE
        if question and is_placing:
            for die in result.racers[question.entrant or 0].dice:
                if die.proposed_slot:
                    slots[die.proposed_slot].append(die)
        bounds = QRectF(self.rect()).adjusted(4, 0, -4, -4)
        areas = drawing.compute_grid_rects(bounds, len(slots), len(slots), 8)
        for area, (number, dice) in zip(areas, slots.items(), strict=True):
            caption = drawing.describe_survivor(result, dice, entrant_infos)
            draw_frame = partial(
                drawing.draw_slot_frame,
                area=area,
                number=number,
                caption=caption,
                em=em,
                fill="ground",
            )
            place_die = partial(self._input_controller.submit_answer, number)
            yield ButtonSpec(f"Slot {number}", area, draw_frame, place_die if is_placing else None)
        for area, dice in zip(areas, slots.values(), strict=True):
            for cell, die in zip(drawing.compute_die_cells(area, len(dice), em), dice, strict=True):
                yield ButtonSpec(
                    self._describe_die(die),
                    cell.adjusted(0, -_SELECTION_MARGIN, 0, 0),  # Includes a kept die's ring.
                    partial(
                        drawing.draw_placed_die,
                        cell=cell,
                        die=die,
                        entrant_info=entrant_infos[die.owner],
                        em=em,
                    ),
                    None if is_placing else partial(self._select_die, die),
                )


class ChoicePad(_SegmentPanel):
    """The current prompt, with a button for each face, each die to place or each option."""

    def __init__(self, input_controller: InputController) -> None:
        super().__init__(input_controller, "Choices")
        self._prompt = ""
        self.setFixedHeight(theme.scale_pixels(56))

    def show_result(self, result: SegmentResult, entrant_infos: Mapping[int, EntrantInfo]) -> None:
        question, session = self._input_controller.question, self._input_controller.session
        if result.closed and result.finish and session.event_id:
            winner, *_ = get_standings(
                session.db, session.event_id, published=session.is_privacy_mode
            )
            self._prompt = f"{entrant_infos[winner.entrant].name} wins"
        elif question and not isinstance(question.answer_type, Confirmation):
            self._prompt = question.prompt
        else:
            self._prompt = describe_step(result)
        self.setAccessibleDescription(self._prompt)
        super().show_result(result, entrant_infos)

    def build_content(self, background: DisplayList) -> Iterable[ButtonSpec]:
        result, question = self._result, self._question
        racer = question.entrant if question else None
        area = self._draw_prompt(background, racer)
        if result is None or question is None:
            return ()
        answer_type = question.answer_type
        if isinstance(answer_type, PoolAnswer):
            return _list_face_buttons(area, 6, self._type_face)
        if (
            isinstance(answer_type, RollAnswer)
            and answer_type.dice.count == 1
            and answer_type.dice.sides <= 6
        ):
            submit_answer = self._input_controller.submit_answer
            return _list_face_buttons(area, answer_type.dice.sides, submit_answer)
        if question.step == Step.PLACE and racer is not None:
            dice = result.list_dice_by_grade(racer, Grade.BONUS)
            return self._list_bonus_buttons(area, dice, question.key)
        return self._list_option_buttons(area, question)

    def _draw_prompt(self, background: DisplayList, racer: int | None) -> QRectF:
        """Draw the plate of `racer` and the prompt, and return the area to their right."""
        area = QRectF(self.rect()).adjusted(8, 0, -4, 0)
        if racer is not None:
            entrant_info, height = self._entrant_infos[racer], theme.scale_pixels(22)
            plate = QRectF(
                area.left(), area.center().y() - height / 2, theme.scale_pixels(34), height
            )
            background.add_plate(plate, entrant_info.number, entrant_info.colour)
            area.setLeft(plate.right() + 10)
        text_rect = QRectF(area.left(), 0, area.width() * 0.4, area.height())
        width = background.add_text(text_rect, self._prompt, font=theme.get_font(15, bold=True))
        return area.adjusted(width + 18, 0, 0, 0)

    def _type_face(self, face: int) -> None:
        key, modifiers = Qt.Key.Key_0 + face, Qt.KeyboardModifier.NoModifier
        event = QKeyEvent(QEvent.Type.KeyPress, key, modifiers, str(face))
        self._input_controller.handle_key(event)

    def _list_bonus_buttons(
        self, area: QRectF, dice: list[Die], current_key: str
    ) -> Iterator[ButtonSpec]:
        for rect, die in zip(_compute_square_rects(area, len(dice)), dice, strict=True):
            draw_face = partial(
                _draw_die_face,
                rect=rect,
                face=die.face,
                colour=self._entrant_infos[die.owner].colour if die.slot is None else "raised",
                is_selected=answer_keys.build_placement_key(die.owner, die.index) == current_key,
            )
            select_die = partial(self._select_die, die)
            yield ButtonSpec(self._describe_die(die), _add_margin(rect), draw_face, select_die)

    def _list_option_buttons(self, area: QRectF, question: Question) -> Iterator[ButtonSpec]:
        """Yield a button for each option, or each target of attacks, in at most two rows."""
        controller, targets = self._input_controller, attacks.group_attacks(question)
        selected_value = question.default if question.value is None else question.value
        options = question.answer_type.get_options()[: 1 if targets else None]
        choices = [
            _Choice(
                o.label,
                f"{o.key.upper()}   {o.label}".strip(),
                o.label,
                o.value == selected_value,
                partial(controller.submit_answer, o.value),
            )
            for o in options
        ]
        for target, target_options in targets.items():
            info = self._entrant_infos[target]
            choices.append(
                _Choice(
                    f"Attack {info.name}",
                    f"Attack #{info.number} {info.name}",
                    f"#{info.number}",
                    any(option.value == selected_value for option in target_options),
                    partial(attacks.prompt_for_weapon, controller, target),
                )
            )
        font, height = theme.get_font(12, bold=True), theme.scale_pixels(24)
        max_width = area.width() / ((len(choices) + 1) // 2 or 1) - 30
        captions = [
            c.caption if measure_text(c.caption, font) <= max_width else c.short_caption
            for c in choices
        ]
        widths = [measure_text(caption, font) + 22 for caption in captions]
        needs_two_rows = sum(widths) + 6 * len(widths) > area.width()
        left, top = area.left(), area.center().y() - (height + 1 if needs_two_rows else height / 2)
        for choice, caption, width in zip(choices, captions, widths, strict=True):
            if left + width > area.right():
                left, top = area.left(), top + height + 3
            if top + height > area.bottom():
                break
            rect = QRectF(left, top, width, height)
            draw_face = partial(
                _draw_option_face, rect=rect, caption=caption, is_selected=choice.is_selected
            )
            yield ButtonSpec(choice.name, rect, draw_face, choice.callback)
            left += width + 6


def _compute_square_rects(area: QRectF, count: int) -> list[QRectF]:
    size = min(theme.scale_pixels(34), area.width() / max(count, 1) / 1.3)
    top = area.center().y() - size / 2
    return [QRectF(area.left() + index * size * 1.3, top, size, size) for index in range(count)]


def _add_margin(rect: QRectF) -> QRectF:
    margin = _SELECTION_MARGIN
    return rect.adjusted(-margin, -margin, margin, margin)


def _list_face_buttons(
    area: QRectF, side_count: int, enter_face: Callable[[int], object]
) -> Iterator[ButtonSpec]:
    for face, rect in enumerate(_compute_square_rects(area, side_count), 1):
        draw_face = partial(_draw_die_face, rect=rect, face=face, colour="raised")
        yield ButtonSpec(f"Die face {face}", rect, draw_face, partial(enter_face, face))


def _draw_die_face(
    display_list: DisplayList, rect: QRectF, face: int, colour: str, *, is_selected: bool = False
) -> None:
    display_list.add_command(drawing.draw_die, rect, face, colour)
    if is_selected:
        display_list.add_box(_add_margin(rect), outline="text", radius=9)


def _draw_option_face(
    display_list: DisplayList, rect: QRectF, caption: str, *, is_selected: bool
) -> None:
    display_list.add_box(rect, "raised", "accent" if is_selected else "", 5)
    font = theme.get_font(12, bold=True)
    display_list.add_text(rect.adjusted(6, 0, -6, 0), caption, "text", font, CENTRE)
