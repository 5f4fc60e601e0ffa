from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.widgets.factories import create_button, create_label
from rallymarshal_ui.widgets.table_view import TableView
from support.clipping import find_clipping_defects, find_painted_defects


def test_column_widens_for_its_longest_figure(window, qtbot):
    table = TableView("Cash", [Column("Team"), Column("Cash", 40, align_right=True)])
    qtbot.addWidget(table)
    table.set_rows([Row(1, [Cell("A"), Cell("$13,554,000")])])
    table.show()
    assert list(find_painted_defects(table)) == []
    table.setColumnWidth(1, 40)
    assert list(find_painted_defects(table)) == ["clips the figure $13,554,000"]


def test_narrow_button_and_label_are_defects(window, qtbot):
    defects = []
    for widget in (create_button("Pedestrian"), create_label("122.5 mph")):
        qtbot.addWidget(widget)
        widget.setFixedWidth(30)
        defects += find_clipping_defects(widget)
    assert defects == ["clips the caption Pedestrian", "clips the figure 122.5 mph"]
