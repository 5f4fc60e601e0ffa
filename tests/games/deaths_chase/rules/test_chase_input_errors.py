"""A corrected answer or a late ruling applies once, and only to its own hand or turn."""

from rallymarshal.games.deaths_chase.rules import answer_keys
from rallymarshal.games.deaths_chase.rules.setup import Duration
from support.chases import WEAPONS_FREE_RULES, ChaseDriver


def test_card_choice_is_discarded_when_hand_changes(campaign):
    chase = ChaseDriver(campaign, "AB")
    chase.enter_answers("5", "8", "5S", "KC 3D", "3D")
    chase.submit_answers({answer_keys.build_draw_key(chase.ids["B"]): ["KH", "3D"]})
    assert chase.result.kept_cards[chase.ids["B"]] == "KH"


def test_one_round_attack_modifier_applies_to_one_turn(campaign):
    chase = ChaseDriver(campaign, "AB", rules=WEAPONS_FREE_RULES)
    chase.enter_answers("5", "5")
    chase.record_ruling("B", attack=2, lasts=Duration.ROUND)
    chase.enter_answers("3S", "KH")
    assert chase.result.turns[chase.ids["B"]].attack.total == 4
    chase.enter_answers("h")
    chase.start_next_round()
    assert chase.get_state("B").notes == ()
