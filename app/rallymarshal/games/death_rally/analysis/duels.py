"""A trial fight between two designs: on a good road, with balanced crews at base skills."""

from collections.abc import Sequence

from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.combat.designed import apply_design
from rallymarshal.car_wars.combat.setup import CombatantSetup, FightSetup, PersonSetup
from rallymarshal.car_wars.design.model import VehicleDesign

FRONT_ID, BACK_ID = 1, 2
DEFAULT_SPEEDS = (60.0, 80.0)


def build_duelist(catalog: Catalog, design: VehicleDesign, name: str) -> CombatantSetup:
    return apply_design(CombatantSetup(0, name, name), catalog, design, PersonSetup(name))


def build_duel(
    front: CombatantSetup, back: CombatantSetup, speeds: Sequence[float] = DEFAULT_SPEEDS
) -> FightSetup:
    """Return the line-up of front and back. Neither starts above its top speed."""
    combatants = []
    for id_, label, combatant, speed in zip(
        (FRONT_ID, BACK_ID), ("front", "back"), (front, back), speeds, strict=True
    ):
        suffix = f" ({label})" if front.name == back.name else ""
        names = {person.name for person in combatant.crew}
        combatants.append(
            replace(
                combatant,
                id=id_,
                name=combatant.name + suffix,
                side=label,
                crew=tuple(replace(p, name=p.name + suffix) for p in combatant.crew),
                speed=min(speed, combatant.top_speed or speed),
                start_rank=id_,
                losses={
                    name + suffix * (name in names): loss for name, loss in combatant.losses.items()
                },
            )
        )
    return FightSetup(tuple(combatants))
