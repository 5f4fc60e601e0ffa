"""The keys under which a stage's answers are stored. They are part of the file format."""

from rallymarshal.core.ids import CharacterId

MILES, MILES_ROLL = "miles", "miles/roll"
ROAD, ROAD_ROLL = "road", "road/roll"
WEATHER, WEATHER_ROLL = "weather", "weather/roll"
CLIMATE = "climate"
NIGHT = "night"
ANNOUNCE = "announce"
REVEAL = "reveal"
ENCOUNTERS = "encounters"
PLAN = "plan"
RESULT_PREFIX = "result/"


def get_speed_key(car: int) -> str:
    return f"speed/{car}"


def get_hc_key(car: int) -> str:
    return f"hc/{car}"


def get_off_road_hc_key(car: int) -> str:
    return f"off-road-hc/{car}"


def get_penalty_key(car: int) -> str:
    return f"penalty/{car}"


def get_hazard_key(car: int, part: str = "roll") -> str:
    return f"hazard/{car}/{part}"


def get_drivable_key(car: int, hazard_name: str) -> str:
    """Include `hazard_name` in the key, so that the answer is unused if the hazard changes."""
    return get_hazard_key(car, f"drivable/{hazard_name}")


def get_encounter_key(car: int, part: str) -> str:
    return f"encounter/{car}/{part}"


def get_kit_key(car: int, item: str, dice: str) -> str:
    return get_encounter_key(car, f"kit/{item}/{dice}")


def get_enemies_key(car: int, encounter_name: str) -> str:
    return get_encounter_key(car, f"enemies/{encounter_name}")


def get_ending_key(car: int) -> str:
    return get_encounter_key(car, "ending")


def get_tally_prefix(car: int) -> str:
    return get_encounter_key(car, "tally/")


def get_tally_key(car: int, tally_name: str, character_id: CharacterId) -> str:
    return f"{get_tally_prefix(car)}{tally_name}/{character_id}"


def get_blast_key(car: int) -> str:
    return get_encounter_key(car, "blast")


def get_damage_key(car: int, *parts: object) -> str:
    return "/".join(map(str, ("damage", car, *parts)))


def get_salvage_key(car: int) -> str:
    return f"salvage/{car}"


def get_solo_fight_id(car: int) -> str:
    """Return the id of a fight between `car` and its encounter, with no other entrant."""
    return f"e{car}"


def get_result_key(fight_id: str, *parts: object) -> str:
    return RESULT_PREFIX + "/".join(map(str, (fight_id, *parts)))


def get_done_key(fight_id: str) -> str:
    return get_result_key(fight_id, "done")


def get_tracked_key(fight_id: str) -> str:
    return get_result_key(fight_id, "tracked")


def get_losses_key(fight_id: str) -> str:
    return get_result_key(fight_id, "losses")


def get_road_section_key(fight_id: str, number: int | str) -> str:
    return f"map/{fight_id}/{number}"


def get_fate_key(character_id: CharacterId) -> str:
    return f"fate/{character_id}"


def get_stage_time_key(car: int) -> str:
    return f"time/{car}"


def get_award_key(*parts: object) -> str:
    return "award/" + "/".join(map(str, parts))
