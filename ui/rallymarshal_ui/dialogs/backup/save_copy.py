"""The Save a copy dialog."""

from pathlib import Path

from rallymarshal.campaign import recovery
from rallymarshal_ui.framework.file_dialogs import get_default_directory
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.framework.task_dialog import PathField, TaskDialog


class SaveCopyDialog(TaskDialog):
    def __init__(self, session: CampaignSession) -> None:
        intro = (
            "A complete referee's copy, secrets included, for another laptop or a synced folder. "
            "Don't give it to the players. The current file stays open."
        )
        super().__init__(session.window, "Save a copy", ok_text="Save", intro=intro)
        self._session = session
        name = recovery.find_unused_path(
            get_default_directory(), session.campaign.file.path.stem, "copy"
        )
        self.path_field = self.add_field("Save as", PathField(name))

    def submit_form(self) -> None:
        path, session = self.path_field.path, self._session

        def on_saved(saved_path: Path) -> None:
            if saved_path == path.resolve():
                session.show_message(f"Saved a copy as {path}", "good")
            else:
                session.show_message(
                    f"{path.name} has entries that this campaign lacks, so it was not replaced. "
                    f"Saved the copy beside it as {saved_path.name}",
                    "warn",
                )
            self.finish_dialog()

        self.start_task(lambda: recovery.save_copy(session.campaign, path), on_saved)
