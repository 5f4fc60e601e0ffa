"""Every page, dock and action renders edge-case names as plain text."""

from functools import partial

import pytest
from PySide6.QtGui import QTextLayout
from PySide6.QtWidgets import QPushButton, QTabWidget
from shiboken6 import isValid

from rallymarshal.campaign.events.autoplay import play_stage
from rallymarshal.campaign.extensions import ADAPTERS
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.commands import open_stage
from rallymarshal.core.text import add_bidi_marks
from rallymarshal_ui.shell.actions import list_actions, list_pages
from rallymarshal_ui.theme import theme
from support import edge_case_names, projector
from support.ui_crawler import UiCrawler

SKIPPED_ACTIONS = {"Undo", "Redo", "Open demo", "Close campaign", "Quit"}


@pytest.fixture
def event_ids(window, tmp_path):
    """The id of the settled rally, followed by the id of one event per game."""
    ids = []
    campaign = Campaign.create_file(
        tmp_path / "R&D.rally",
        name=edge_case_names.LONG_SPACED_NAME,
        seed="names",
        prepare=lambda draft: ids.extend(edge_case_names.populate_campaign(draft)),
    )
    campaign.backups.automatic = False
    window.set_campaign(campaign)
    return ids


@pytest.fixture
def crawler(window, qtmodeltester):
    return UiCrawler(window, qtmodeltester)


def trigger_keys_and_buttons(crawler, title):
    window = crawler.window
    race_window = window.race_page.race_window
    for binding in tuple(
        race_window.input_controller.get_key_bindings()
        if race_window.isVisible()
        else window.command_bar.key_bindings
    ):
        if binding.text:
            crawler.inspect_action(f"{title} {binding.key}", binding.callback)
    for button in window.workspace.currentWidget().findChildren(QPushButton):
        if isValid(button) and button.isVisible() and button.text().endswith("…"):
            crawler.inspect_action(f"{title} {button.text()}", button.click)


def trigger_actions(crawler, actions):
    for action in actions:
        if action.text not in SKIPPED_ACTIONS and crawler.window.is_action_enabled(action):
            crawler.inspect_action(action.text, partial(crawler.window.trigger_action, action))


def test_names_render_as_plain_text_in_every_view(window, event_ids, crawler):
    crawler.inspect_with_tabs("Welcome")
    for event_id, game in zip(event_ids, ("settled", *ADAPTERS), strict=True):
        window.session.show_event(event_id)
        crawler.inspect_with_tabs(game)
        trigger_keys_and_buttons(crawler, game)
        trigger_actions(crawler, [action for action in list_actions() if action.is_enabled])
        for dock in window.get_docks():
            window.show_dock(dock)
            crawler.inspect_with_tabs(f"{game} {dock.objectName()}")
        for page in list_pages()[1:]:
            window.show_page(page.id)
            crawler.inspect_with_tabs(f"{game} {page.id}")

    window.session.show_event(event_ids[1])
    for page in list_pages()[1:]:
        window.show_page(page.id)
        page_widget = window.workspace.currentWidget()
        tabs = (
            page_widget
            if isinstance(page_widget, QTabWidget)
            else page_widget.findChild(QTabWidget)
        )
        for index in range(tabs.count() if tabs else 1):
            if tabs:
                tabs.setCurrentIndex(index)
            trigger_keys_and_buttons(crawler, f"{page.id} {index + 1}")
    window.show_page("race")
    trigger_actions(
        crawler,
        [action for action in list_actions() if not action.is_enabled and action.menu != "View"],
    )
    window.session.run_command(play_stage, event_id=event_ids[1])
    crawler.inspect_with_tabs("Stage closed")
    window.session.run_command(open_stage, event_id=event_ids[1])
    edge_case_names.play_until(
        window.session.campaign, event_ids[1], lambda question: question.step == "speeds"
    )
    trigger_keys_and_buttons(crawler, "speeds")
    trigger_actions(crawler, [action for action in list_actions() if action.shortcut == "F4"])
    window.close_campaign()
    crawler.inspect_with_tabs("Start screen")
    assert not crawler.defects, "\n".join(
        f"{fault} ({view})" for fault, view in crawler.defects.items()
    )
    assert len(crawler.view_titles) > 150


def test_every_scene_renders(window, event_ids):
    for event_id in event_ids:
        assert len(projector.render_all_scenes(window.session.campaign, event_id)) > 5


@pytest.mark.parametrize(
    "words",
    [
        ["שועל", "12", "mph"],
        ["3", "ثعلب", "+0:12", "(2)"],
        ["Fight", "of", "שועל,", "זאב", "and", "דוב:", "40", "60"],
    ],
)
def test_right_to_left_name_preserves_word_order(qapp, words):
    text = add_bidi_marks(" ".join(words))
    layout = QTextLayout(text, theme.get_font())
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    character_indexes = [text.index(word.rstrip(",:")) + min(len(word) - 1, 1) for word in words]
    x_positions = [line.cursorToX(index)[0] for index in character_indexes]
    assert x_positions == sorted(x_positions)
    assert text.replace("\u200e", "") == " ".join(words)
