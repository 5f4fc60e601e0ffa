"""The Export rules dialog, which saves events, tracks and house rules as JSON."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog

from rallymarshal.campaign.rules.house_rules import get_rulebook_types
from rallymarshal.core.errors import UserError, ValidationError
from rallymarshal.importers import house_rules
from rallymarshal.storage.rows import HouseRule
from rallymarshal_ui.framework.file_dialogs import open_file_dialog
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    create_scroll_area,
    create_vbox,
    escape_mnemonics,
    wrap_layout,
)


class SaveRulesDialog(FormDialog):
    def __init__(self, session: CampaignSession) -> None:
        rules = sorted(session.db.find_rows(HouseRule), key=lambda rule: (rule.game, rule.path))
        if not rules:
            raise ValidationError("This campaign has no custom events, tracks or house rules.")
        intro = "To load them in another campaign, drop the file on its window, or use Import."
        title = "Export rules"
        super().__init__(session.window, title, ok_text="Save…", intro=intro, width=560)
        self._session = session
        self.checkboxes: list[tuple[QCheckBox, HouseRule]] = []
        titles = {rulebook_type.game: name for name, rulebook_type in get_rulebook_types().items()}
        for rule in rules:
            text = f"{titles[rule.game]} · {house_rules.get_rule_title(rule)}"
            self.checkboxes.append((checkbox := QCheckBox(escape_mnemonics(text, 58)), rule))
            checkbox.setChecked(True)
        scroll_area = create_scroll_area(
            wrap_layout(create_vbox(*(checkbox for checkbox, _ in self.checkboxes), STRETCH))
        )
        scroll_area.setMinimumHeight(theme.scale_pixels(min(len(rules), 12) * 28))
        self.body.addWidget(scroll_area)

    def accept(self) -> None:
        open_file_dialog(
            self, "Export rules", "Rule files (*.json)", self.save_rules, "House rules.json"
        )

    def save_rules(self, path: Path) -> None:
        try:
            house_rules.save_house_rules(
                path, [rule for checkbox, rule in self.checkboxes if checkbox.isChecked()]
            )
        except UserError as error:
            self.show_error(error)
        else:
            self._session.show_message(f"Saved {path.name}.", "good")
            QDialog.accept(self)
