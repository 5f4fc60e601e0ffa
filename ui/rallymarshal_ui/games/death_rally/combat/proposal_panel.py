"""What the automatic combatants will do when the referee goes on to the next phase."""

from PySide6.QtWidgets import QWidget

from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.tactics.instructions import describe_proposals
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.widgets.factories import create_label, create_vbox

_MAX_LINES = 6


class ProposalPanel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.labels = [create_label() for _ in range(_MAX_LINES)]
        self.setLayout(create_vbox(*self.labels, spacing=0, margin=4))
        self.hide()

    def show_proposals(self, fight: Fight | None, selected_id: int | None) -> None:
        """Show a line for each distinct proposal, always with selected_id. None hides the panel."""
        lines = _build_lines(fight) if fight else {}
        texts = list(lines.values())
        if len(lines) > _MAX_LINES:
            shown = sorted(sorted(lines, key=lambda ids: selected_id not in ids)[: _MAX_LINES - 1])
            hidden_count = sum(len(ids) for ids in lines if ids not in shown)
            remainder = f"{hidden_count} more act too. Select one to see how."
            texts = [*(lines[ids] for ids in shown), remainder]
        for index, label in enumerate(self.labels):
            label.setText(texts[index] if index < len(texts) else "")
            label.setVisible(index < len(texts))
        self.setToolTip(format_tooltip("\n".join(lines.values())))
        self.setVisible(bool(texts))


def _build_lines(fight: Fight) -> dict[tuple[int, ...], str]:
    """Return the line of each distinct proposal, by the ids of the combatants that make it."""
    ids_by_text: dict[str, tuple[int, ...]] = {}
    for id_, text in describe_proposals(fight).items():
        ids_by_text[text] = (*ids_by_text.get(text, ()), id_)
    return {
        ids: f"{', '.join(map(str, ids))}: {text}"
        if ids[1:]
        else f"{ids[0]}  {fight.combatants[ids[0]].name}: {text}"
        for text, ids in ids_by_text.items()
    }
