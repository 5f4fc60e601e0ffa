from rallymarshal_ui.theme.painting import elide_text
from rallymarshal_ui.widgets.factories import ValueComboBox, create_hbox, wrap_layout

TITLE = "Fight of Hellhound, Permafrost, Hard Shoulder and Bandits"


def test_long_text_is_elided_and_its_popup_is_not(qtbot):
    combo = ValueComboBox([(TITLE, 1)])
    combo.setFixedWidth(200)
    qtbot.addWidget(frame := wrap_layout(create_hbox(combo)))
    frame.resize(800, 60)
    frame.show()
    image = combo.grab().toImage()
    combo.showPopup()
    assert combo.view().width() >= combo.fontMetrics().horizontalAdvance(TITLE)
    combo.hidePopup()
    for text in dict.fromkeys(elide_text(TITLE, width) for width in range(140, 200)):
        combo.setItemText(0, text)
        if combo.grab().toImage() == image:
            return
    raise AssertionError("The combo box painted no elided form of TITLE.")
