from typing import NamedTuple

import pytest
from PySide6.QtCore import Qt

from rallymarshal.core.answer_types import parse_integer
from rallymarshal_ui.models.cell_editors import CheckBoxEditor, LineEditor
from rallymarshal_ui.models.cells import Cell, CellModel, Column, Row
from rallymarshal_ui.models.item_table import ItemColumn, sort_items
from rallymarshal_ui.widgets.item_view import ItemTableView
from support.sorting import click_header, get_column_texts


class Weapon(NamedTuple):
    name: str
    cost: int | None


WEAPONS = [Weapon("rocket", 900), Weapon("Laser", 8000), Weapon("<b>Ram", None), Weapon("MG", 1000)]
NAMES = ["rocket", "Laser", "<b>Ram", "MG"]


@pytest.fixture
def commits():
    return []


@pytest.fixture
def view(qtbot, driver, commits):
    columns = [
        ItemColumn(Column("Name"), lambda weapon: Cell(weapon.name)),
        ItemColumn(
            Column("Cost"),
            lambda weapon: Cell(f"${weapon.cost or 0:,}"),
            lambda weapon: weapon.cost,
            lambda weapon: LineEditor(
                str(weapon.cost), lambda text: commits.append((weapon.name, parse_integer(text)))
            ),
        ),
        ItemColumn(
            Column("Legal"),
            lambda _: Cell("No"),
            create_editor=lambda _: CheckBoxEditor("No", commits.append, ("Yes", "No")),
        ),
    ]
    view = ItemTableView("Weapons", columns, lambda weapon: weapon.name)
    qtbot.addWidget(view)
    view.set_items(WEAPONS)
    view.show()
    return view


def test_header_clicks_cycle_through_ascending_descending_and_default_order(view):
    orders = []
    for title in ("Cost", "Cost", "Cost", "Name"):
        click_header(view, title)
        orders.append(get_column_texts(view, "Name"))
    assert orders == [
        ["rocket", "MG", "Laser", "<b>Ram"],
        ["Laser", "MG", "rocket", "<b>Ram"],
        NAMES,
        ["<b>Ram", "Laser", "MG", "rocket"],
    ]


def test_context_menu_sorts_by_current_column(view):
    view.select_key("MG", 1)
    actions = dict(filter(None, view.get_menu_items()))
    actions["Sort descending by Cost"]()
    assert get_column_texts(view, "Cost") == ["$8,000", "$1,000", "$900", "$0"]
    actions["Default order"]()
    assert get_column_texts(view, "Name") == NAMES


def test_selection_keys_edits_and_copy_follow_sort_and_filter(qtbot, view, commits):
    view.select_key("MG")
    click_header(view, "Cost")
    view.set_filter(lambda weapon: (weapon.cost or 0) > 900)
    view.set_items([*WEAPONS, Weapon("Cannon", 6500)])
    assert (view.current_item, view.currentIndex().row()) == (Weapon("MG", 1000), 0)
    qtbot.keyClick(view, Qt.Key.Key_Down)
    assert view.model().setData(view.currentIndex().siblingAtColumn(1), "7")
    assert (view.current_key, commits) == ("Cannon", [("Cannon", 7)])
    assert view.to_tsv().splitlines()[1:] == ["MG\t1000\tNo", "Cannon\t6500\tNo", "Laser\t8000\tNo"]


def test_paged_query_loads_one_page_but_sorts_and_filters_all_items(view):
    loaded_costs = []

    def iter_weapons():
        for cost in range(1, 1001):
            loaded_costs.append(cost)
            yield Weapon(f"Gun {cost}", cost)

    view.set_query(lambda order: sort_items(iter_weapons(), order), 100)
    assert len(loaded_costs) == 100
    view.sortByColumn(1, Qt.SortOrder.DescendingOrder)
    assert get_column_texts(view, "Cost")[:2] == ["$1,000", "$999"]
    view.set_filter(lambda weapon: weapon.cost < 3)
    assert get_column_texts(view, "Name") == ["Gun 2", "Gun 1"]


def test_tooltip_escapes_html(view):
    assert "&lt;b&gt;Ram" in view.model().index(2, 0).data(Qt.ItemDataRole.ToolTipRole)


@pytest.mark.parametrize("model_name", ["item_model", "cell_model"])
def test_item_models_pass_model_tester(view, qtmodeltester, commits, model_name):
    model = getattr(view, model_name)
    qtmodeltester.check(model)
    view.set_query(lambda order: sort_items(WEAPONS, order), 2)
    click_header(view, "Cost")
    view.set_filter(lambda weapon: weapon.name != "MG")
    view.set_items(WEAPONS[:2])
    qtmodeltester.check(model)
    assert (model.rowCount(), commits) == (2, [])


def test_cell_model_passes_model_tester(qtmodeltester):
    rows = [Row(number, [Cell(str(number))]) for number in range(5)]
    model = CellModel([Column("Number")])
    model.set_rows(rows[:2], lambda offset: rows[offset : offset + 2])
    qtmodeltester.check(model)
    model.fetch_all_rows()
    assert model.rows == rows
