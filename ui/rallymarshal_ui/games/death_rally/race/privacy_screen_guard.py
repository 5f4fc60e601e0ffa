"""Keeps privacy mode on from secret speed entry until the reveal, even across a restart."""

import msgspec
from msgspec import Struct
from PySide6.QtCore import QObject

from rallymarshal.campaign.stages.state import get_answers
from rallymarshal.core.ids import EventId, StageId
from rallymarshal.storage.rows import Event, EventState
from rallymarshal_ui.framework import settings
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.projector.notices import SHOW_REFEREE_VIEW, Notice, NoticeBar
from rallymarshal_ui.projector.privacy_mode import PrivacyMode

_NOTICE_TEXT = "Privacy mode: secrets are hidden until the speeds are revealed."


class _SecretAnswers(Struct):
    event: EventId
    stage: StageId
    keys: list[str]


class SecretEntryGuard(QObject):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session)
        self._session, self._setting_key = session, f"covered/{session.campaign.info.uid}"
        self._secrets: list[_SecretAnswers] = []
        try:
            self._set_secrets(
                msgspec.json.decode(
                    settings.read_setting(self._setting_key, "[]"), type=list[_SecretAnswers]
                )
            )
        except msgspec.DecodeError, OverflowError:
            # The corrupt value may have listed unrevealed speeds, so fail closed.
            PrivacyMode.get_instance(session).enable_mode()
            settings.write_setting(self._setting_key, "[]")
        session.changed.connect(lambda: self._set_secrets(self._secrets))

    @classmethod
    def get_instance(cls, session: CampaignSession) -> SecretEntryGuard:
        return session.findChild(cls) or cls(session)

    def protect_answers(self, keys: list[str]) -> None:
        """Require privacy mode until the current stage's answers with these keys are published."""
        self._set_secrets(
            [
                *self._secrets,
                _SecretAnswers(self._session.event_id or EventId(0), self._session.stage_id, keys),
            ]
        )

    def _is_secret(self, secret: _SecretAnswers) -> bool:
        """Return True for missing answers too, because a redo can restore undone speeds."""
        db = self._session.db
        event = db.find_last_row(Event.Filter(id=secret.event))
        answers = get_answers(db, secret.stage)
        is_revealed = any(answers[key].public for key in secret.keys if key in answers)
        return not is_revealed and (event is None or event.state is EventState.OPEN)

    def _set_secrets(self, secrets: list[_SecretAnswers]) -> None:
        if (secrets := list(filter(self._is_secret, secrets))) != self._secrets:
            self._secrets = secrets
            settings.write_setting(self._setting_key, msgspec.json.encode(secrets).decode())
            notice = Notice(
                _NOTICE_TEXT,
                SHOW_REFEREE_VIEW,
                lambda: self._set_secrets([]),
                requires_privacy=True,
            )
            NoticeBar.get_instance(self._session).set_notice("cover", notice if secrets else None)
