from functools import partial

from rallymarshal_ui.framework.actions import ActionSpec, MenuSection
from rallymarshal_ui.framework.game_plugin import GameScreen, GameUiPlugin
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import create_label, create_line_edit, create_vbox
from support.snail_race.plugin import start_race


class NewRaceDialog(FormDialog):
    def __init__(self, session):
        super().__init__(session.window, "New Snail Race", ok_text="Start")
        self._session = session
        self.names_edit = self.add_field("Snails", create_line_edit())

    def submit_form(self):
        names = self.names_edit.text().split()
        self._session.show_event(self._session.campaign.execute_command(start_race, names=names))


class HeatScreen(GameScreen):
    def __init__(self, session, input_controller, game):
        super().__init__(session, input_controller, game)
        self.label = create_label()
        self.setLayout(create_vbox(self.label))

    def refresh_view(self):
        self.label.setText(format_heat(self.session.result, self.session.entrant_infos))


def format_heat(result, entrants):
    moves = (f"{entrants[key].name} +{inches}" for key, inches in result.distances.items())
    return f"Heat {result.number}: {', '.join(moves)}"


def draw_heat(event, canvas):
    canvas.draw_heading(format_heat(event.result, event.entrants), event.name)


UI_PLUGIN = GameUiPlugin(
    title="Snail Race",
    credit="a test fixture",
    load_screen=lambda: HeatScreen,
    load_scenes=lambda: lambda event: partial(draw_heat, event),
    load_new_event_dialog=lambda: NewRaceDialog,
    actions=(ActionSpec(MenuSection.EVENT_NEW, "New Snail Race…", lambda: NewRaceDialog),),
)
