"""A chart view with a chart selector and a Save PNG button."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QSize, Qt
from PySide6.QtWidgets import QFileDialog, QFrame

from rallymarshal.core.charts import Chart
from rallymarshal.core.errors import UserError
from rallymarshal.storage import output_files
from rallymarshal_ui.charts.line_chart import LineChart, render_chart
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.widgets.factories import (
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_vbox,
    wrap_layout,
)

_EXPORT_SIZE, _EXPORT_TEXT_SIZE = QSize(1920, 1080), 24


class ChartChooser(QFrame):
    def __init__(self, session: CampaignSession, text_size: int = 12) -> None:
        super().__init__()
        self._session = session
        self._charts: dict[str, Chart] = {}
        self.selector = ValueComboBox[str]()
        self.selector.setAccessibleName("Chart")
        self.selector.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.selector.activated.connect(self._show_selected_chart)
        self.view = LineChart(text_size)
        self.view.team_selected.connect(session.select_team)
        self.empty_label = create_label(role="muted", wrap=True)
        self.empty_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.controls = create_hbox(
            (self.selector, 1), create_button("Save PNG…", self.open_save_dialog, "small"), margin=4
        )
        self.toolbar = wrap_layout(self.controls)
        self.setLayout(create_vbox(self.toolbar, (self.view, 1), (self.empty_label, 1), spacing=0))
        session.team_selected.connect(self._show_selected_chart)

    def set_charts(self, charts: Sequence[Chart], empty_text: str) -> None:
        selected_id = self.selector.value if self._charts else None
        self._charts = {chart.id: chart for chart in charts}
        self.selector.set_options([(chart.title, chart.id) for chart in charts], selected_id)
        self.empty_label.setText(empty_text)
        self.empty_label.setVisible(not charts)
        self.toolbar.setVisible(bool(charts))
        self._show_selected_chart()
        self.view.setVisible(bool(charts))

    def select_chart(self, chart_id: str) -> None:
        self.selector.set_value(chart_id)
        self._show_selected_chart()

    def _show_selected_chart(self) -> None:
        if self._charts:
            self.view.show_chart(self._charts[self.selector.value], self._session.highlighted_team)

    def open_save_dialog(self) -> None:
        dialog = QFileDialog(self._session.window, "Save chart", "", "Images (*.png)")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("png")
        dialog.setDirectory(str(self._session.campaign.file.path.parent))
        dialog.selectFile(f"{self.selector.value}.png")
        dialog.fileSelected.connect(self.save_png)
        dialog.open()

    def save_png(self, file_name: str) -> None:
        path, chart = Path(file_name), self._charts[self.selector.value]
        if path.suffix.lower() != ".png":
            self._session.show_message(f"{path.name} isn't a .png file name.", "bad")
            return
        image = render_chart(
            chart, _EXPORT_SIZE, _EXPORT_TEXT_SIZE, self._session.highlighted_team, show_title=True
        )
        image.save(buffer := QBuffer(), "PNG")
        try:
            target = output_files.validate_output_path(path)
            output_files.write_atomically(bytes(buffer.data().data()), target)
        except UserError as error:
            self._session.show_message(str(error), "bad")
        else:
            self._session.show_message(f"Saved {path.name}", "good")
