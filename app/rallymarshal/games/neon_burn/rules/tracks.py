"""Generates random tracks from the `random_track` table."""

from rallymarshal.core.dice import Dice, RandomSource, choose_random
from rallymarshal.core.rule_tables import find_range_row
from rallymarshal.games.neon_burn.rules.tables import RandomTrack, Segment, Track

_TWO_D6 = Dice(2)


def generate_random_track(table: RandomTrack, rng: RandomSource) -> Track:
    layout = find_range_row(table.layouts, _TWO_D6.roll_total(rng))
    segments = tuple(
        Segment(
            difficulty=find_range_row(table.difficulties, _TWO_D6.roll_total(rng)).value,
            width=find_range_row(table.widths, _TWO_D6.roll_total(rng)).value,
            name=f"{choose_random(table.places, rng)} {choose_random(table.shapes, rng)}",
            special=find_range_row(table.specials, _TWO_D6.roll_total(rng)).rule,
        )
        for _ in range(layout.segments)
    )
    name = f"{choose_random(table.places, rng)} {'Circuit' if layout.laps > 1 else 'Sprint'}"
    return Track(
        name,
        segments,
        layout.laps,
        find_range_row(table.environments, _TWO_D6.roll_total(rng)).rule,
    )
