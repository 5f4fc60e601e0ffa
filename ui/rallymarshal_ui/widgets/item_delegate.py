"""The delegate of ItemTableView, which adds in-cell editors to the painting of cells."""

from PySide6.QtCore import QAbstractItemModel, QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QLineEdit,
    QStyle,
    QStyleOptionViewItem,
    QWidget,
)

from rallymarshal_ui.models.cell_editors import CheckBoxEditor, ComboBoxEditor
from rallymarshal_ui.models.cells import ModelIndex
from rallymarshal_ui.models.item_table import ItemProxyModel
from rallymarshal_ui.widgets.table_view import CellDelegate

_COMMIT_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab, Qt.Key.Key_Backtab)
_TEMPORARY_FOCUS_REASONS = (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason)


class ItemDelegate[T](CellDelegate):
    """An editor stays open, with its input, until the model accepts the value or Esc is pressed."""

    def __init__(self, model: ItemProxyModel[T]) -> None:
        super().__init__(model)
        self._proxy = model
        self._is_accepted = False

    def paint_decoration(
        self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex, area: QRectF
    ) -> None:
        if not isinstance(editor := self._proxy.create_editor(index), CheckBoxEditor):
            return
        # The style's own rectangle, because editorEvent tests clicks against it.
        box_option = QStyleOptionViewItem(option)
        self.initStyleOption(box_option, index)
        view, element = option.widget, QStyle.SubElement.SE_ItemViewItemCheckIndicator
        box_option.rect = view.style().subElementRect(element, box_option, view)
        box_option.state = QStyle.StateFlag.State_Enabled | (
            QStyle.StateFlag.State_On if editor.is_checked else QStyle.StateFlag.State_Off
        )
        indicator = QStyle.PrimitiveElement.PE_IndicatorItemViewItemCheck
        view.style().drawPrimitive(indicator, box_option, painter, view)
        area.setLeft(box_option.rect.right() + 8)

    def createEditor(
        self, parent: QWidget, option: QStyleOptionViewItem, index: ModelIndex
    ) -> QWidget:
        widget: QWidget
        if isinstance(editor := self._proxy.create_editor(index), ComboBoxEditor):
            widget = combo_box = QComboBox(parent)
            combo_box.addItems(list(editor.options))
            # Not the activated signal, which arrow keys and typed letters emit too.
            combo_box.view().pressed.connect(
                lambda item: self._choose_option(combo_box, item.row())
            )
        else:
            widget = QLineEdit(parent)
        widget.setProperty("role", "cell")
        widget.setAccessibleName(self._proxy.columns[index.column()].title)
        return widget

    def updateEditorGeometry(
        self, editor: QWidget, option: QStyleOptionViewItem, index: ModelIndex
    ) -> None:
        editor.setGeometry(option.rect)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: ModelIndex) -> None:
        assert isinstance(editor, QComboBox | QLineEdit)
        text = editor.currentText() if isinstance(editor, QComboBox) else editor.text()
        self._is_accepted = model.setData(index, text)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(watched, QComboBox | QLineEdit):
            return False
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            if event.key() in _COMMIT_KEYS:
                self._commit_and_close(watched)
                return True
        elif event.type() == QEvent.Type.FocusOut and isinstance(event, QFocusEvent):
            if event.reason() in _TEMPORARY_FOCUS_REASONS or QApplication.activePopupWidget():
                return False
            # Only a click elsewhere commits: focus is also lost when the campaign closes.
            if event.reason() == Qt.FocusReason.MouseFocusReason:
                self.commitData.emit(watched)
            self.closeEditor.emit(watched, self.EndEditHint.NoHint)
            return False
        return super().eventFilter(watched, event)

    def _choose_option(self, combo_box: QComboBox, option_index: int) -> None:
        combo_box.setCurrentIndex(option_index)
        combo_box.hidePopup()
        self._commit_and_close(combo_box)

    def _commit_and_close(self, editor: QWidget) -> None:
        self.commitData.emit(editor)
        if self._is_accepted:
            self.closeEditor.emit(editor, self.EndEditHint.NoHint)
