"""The dialogs that edit and remove a team."""

from functools import partial

from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QColorDialog, QLineEdit

from rallymarshal.campaign.roster import deletion, entrants, teams
from rallymarshal.core.ids import TeamId
from rallymarshal.storage.rows import Team
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    ValueComboBox,
    create_button,
    create_checkbox,
    create_hbox,
    create_line_edit,
    wrap_layout,
)


def create_edit_team_dialog(session: CampaignSession, team_id: TeamId) -> CommandDialog:
    team, dialog = (
        session.db.get_row(Team, team_id),
        CommandDialog(session, "Edit team", "Save"),
    )
    name, colour = (
        dialog.add_field("Name", create_line_edit(team.name)),
        create_line_edit(team.colour, "Colour"),
    )
    swatch = create_button("Choose…", lambda: open_colour_dialog(dialog, colour))
    dialog.add_field("Colour", wrap_layout(create_hbox((colour, 1), swatch)))
    styles = [
        ("Player", ""),
        *((f"{style.capitalize()} (referee)", style) for style in teams.STYLES),
    ]
    style = dialog.add_field("Controlled by", ValueComboBox(styles, team.style))
    public = dialog.add_field("", create_checkbox("Show ledger to players", team.is_ledger_public))
    retired = dialog.add_field("", create_checkbox("Retired (history is kept)", team.retired))
    remove_button = create_button(
        "Remove…", partial(session.open_dialog, create_remove_team_dialog, team_id)
    )
    remove_button.clicked.connect(dialog.reject)
    dialog.button_layout.insertWidget(0, remove_button)

    def show_colour() -> None:
        pixmap = QPixmap(theme.scale_pixels(16), theme.scale_pixels(16))
        pixmap.fill(QColor(colour.text().strip()))
        swatch.setIcon(QIcon(pixmap))

    colour.textChanged.connect(show_colour)
    show_colour()
    dialog.on_submit = lambda: dialog.execute_command(
        teams.edit_team,
        team_id=team_id,
        name=name.text(),
        colour=colour.text().strip(),
        style=style.value,
        is_ledger_public=public.isChecked(),
        retired=retired.isChecked(),
    )
    return dialog


def open_colour_dialog(parent: CommandDialog, edit: QLineEdit) -> None:
    for index in range(QColorDialog.customCount()):
        QColorDialog.setCustomColor(index, QColor(entrants.get_default_colour(index + 1)))
    colour_dialog = QColorDialog(QColor(edit.text()), parent)
    colour_dialog.setWindowTitle("Team colour")
    colour_dialog.colorSelected.connect(lambda colour: edit.setText(colour.name()))
    colour_dialog.open()


def create_remove_team_dialog(session: CampaignSession, team_id: TeamId) -> CommandDialog:
    intro = (
        "Only a team that has never raced can be removed. Its characters, vehicles, ledger "
        "and notes are deleted. Undo restores them."
    )
    dialog = CommandDialog(
        session, f"Remove {session.db.get_row(Team, team_id).name}", "Remove", intro
    )
    dialog.on_submit = lambda: dialog.execute_command(deletion.remove_team, team_id=team_id)
    return dialog
