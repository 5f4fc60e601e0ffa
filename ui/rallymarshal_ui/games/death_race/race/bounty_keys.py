"""The notice and key binding for paying a bounty once the race is over."""

from functools import partial

from rallymarshal.core.money import format_money
from rallymarshal.core.text import join_names
from rallymarshal.games.death_race.commands import bounties
from rallymarshal.storage.rows import Team
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession


def get_bounty_notices(session: CampaignSession) -> list[str]:
    labels = _describe_bounties(session).values()
    return [f"Press B to pay a bounty: {join_names(labels)}"] if labels else []


def get_bounty_key_bindings(input_controller: InputController) -> list[KeyBinding]:
    session, event = input_controller.session, input_controller.session.current_event

    def prompt_for_team(racer: int, label: str) -> None:
        assert event is not None
        options = [
            (
                team.name,
                partial(
                    session.run_command,
                    bounties.pay_bounty,
                    event_id=event.id,
                    racer=racer,
                    team_id=team.id,
                ),
            )
            for team in _list_teams(session)
        ]
        input_controller.show_numbered_menu(f"Pay {label} to", options, always_show=True)

    options = [
        (label, partial(prompt_for_team, racer, label))
        for racer, label in _describe_bounties(session).items()
    ]
    show_menu = partial(input_controller.show_numbered_menu, "Which bounty?", options)
    return [KeyBinding("B", "Pay bounty", show_menu)] if options else []


def _list_teams(session: CampaignSession) -> tuple[Team, ...]:
    return session.db.find_rows(Team.Filter(retired=False))


def _describe_bounties(session: CampaignSession) -> dict[int, str]:
    """Return a label by racer. It is empty if the campaign has no team to pay."""
    event = session.current_event
    if event is None or not _list_teams(session):
        return {}
    return {
        racer: f"{format_money(amount)} on {session.entrant_infos[racer].name}"
        for racer, amount in bounties.list_unpaid_bounties(session.db, event.id).items()
    }
