"""All that the projector receives of a tracked fight."""

from msgspec import Struct

from rallymarshal.car_wars.combat.public_view import PublicFight


class FightView(Struct, frozen=True):
    name: str
    fight: PublicFight
    colours: dict[int, str]
    """The colours of a rally's cars, by combatant id."""
    visibility: int
    """The to-hit modifier of the weather and of night."""
    awaited_roll: str = ""
    """The prompt of the open question, if it is a public roll."""
    winner_ids: tuple[int, ...] = ()
    """The combatants still fighting, once the fight has ended with one side left."""
