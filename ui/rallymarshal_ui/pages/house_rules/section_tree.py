"""The tree of rule tables, grouped by title."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from rallymarshal.campaign.rules.house_rules import RulePath, Section
from rallymarshal.core.rule_tables import Rulebook
from rallymarshal.core.text import add_bidi_marks
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.keyboard import is_navigation_key

type SectionKey = tuple[type[Rulebook], RulePath]


@dataclass
class _Node:
    title: str
    key: SectionKey | None = None
    """None for a group that has no settings of its own."""
    is_changed: bool = False
    children: list[_Node] = field(default_factory=list)

    def get_child(self, title: str) -> _Node:
        """Return the last child if it has title, or else a new last child."""
        if not self.children or self.children[-1].title != title:
            self.children.append(_Node(title))
        return self.children[-1]


class SectionTree(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Tables")
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(theme.scale_pixels(16))
        self._state: object = None
        self._keys: dict[QTreeWidgetItem, SectionKey] = {}
        """The section that each item opens. That of a group is its first."""
        self._items: dict[SectionKey, QTreeWidgetItem] = {}

    @property
    def current_key(self) -> SectionKey | None:
        item = self.currentItem()
        return self._keys.get(item) if item else None

    def set_sections(
        self,
        sections: Mapping[tuple[str, type[Rulebook]], Sequence[Section]],
        *,
        is_search: bool,
    ) -> None:
        """Show the sections by (game title, rulebook). A search adds a level for the games."""
        root = _Node("")
        for (game_title, rules_type), game_sections in sections.items():
            for section in game_sections:
                node = root
                for title in (game_title,) * is_search + section.titles:
                    parent, node = node, node.get_child(title)
                    node.is_changed |= section.changed
                if node.key:
                    parent.children.append(node := _Node(node.title, is_changed=section.changed))
                node.key = rules_type, section.path
        if self._state == (root, theme.name):
            return
        self._state, selected_key = (root, theme.name), self.current_key
        expanded_keys = {key for item, key in self._keys.items() if item.isExpanded()}
        with QSignalBlocker(self):
            self._keys, self._items = {}, {}
            self.clear()
            for node in root.children:
                self._add_item(self.invisibleRootItem(), node, can_merge=not is_search)
            for item, key in self._keys.items():
                item.setExpanded(is_search or key in expanded_keys)
        if key_to_select := selected_key if selected_key in self._items else None:
            self.select_key(key_to_select)
        elif self._items:
            self.select_key(next(iter(self._items)))

    def select_key(self, key: SectionKey) -> None:
        """Select and reveal the section, without emitting `currentItemChanged`."""
        with QSignalBlocker(self):
            self.setCurrentItem(self._items[key])
            self.scrollToItem(self._items[key])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if is_navigation_key(event):
            super().keyPressEvent(event)
        else:
            event.ignore()

    def _add_item(self, parent: QTreeWidgetItem, node: _Node, *, can_merge: bool) -> SectionKey:
        """Add node, and return its first section. A group of one merges with its child."""
        titles = [node.title]
        while can_merge and node.key is None and len(node.children) == 1:
            node = node.children[0]
            titles.append(node.title)
        text = add_bidi_marks(": ".join(titles))
        item = QTreeWidgetItem(parent, [f"{text} (changed)" if node.is_changed else text])
        item.setToolTip(0, format_tooltip(": ".join(titles)))
        if node.is_changed:
            item.setForeground(0, theme.get_colour("accent"))
        if node.key:
            self._items[node.key] = item
        child_keys = [self._add_item(item, child, can_merge=True) for child in node.children]
        self._keys[item] = node.key or child_keys[0]
        return self._keys[item]
