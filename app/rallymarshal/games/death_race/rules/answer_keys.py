"""The keys under which a race's answers are stored. They are part of the file format."""


def build_section_key(number: int, part: str = "") -> str:
    return f"section/{number}/{part}"


def build_lay_key(number: int) -> str:
    return build_section_key(number, "lay")


def build_racer_key(entrant: int) -> str:
    """Return the piece id of the entrant's car."""
    return f"racer/{entrant}"


def build_spawn_key(spawn_number: int, number: int) -> str:
    return f"newcomer/{spawn_number}/{number}"


def build_skill_key(piece_id: str) -> str:
    return f"{piece_id}/skill"


def build_age_key(piece_id: str, seat: int) -> str:
    """Return the key of an age roll, which is also the `Person.id`."""
    return f"{piece_id}/age/{seat}"


def build_finish_key(position: int) -> str:
    return f"finish/{position}"


def build_award_key(position: int) -> str:
    return f"award/{position}"


def build_auto_actions_key(sequence_index: int) -> str:
    return f"unattended/{sequence_index}"


def parse_section_number(key: str) -> int:
    """Return the section number in `key`, or 0 if it isn't a section's key."""
    return int(key.split("/")[1]) if key.startswith("section/") else 0
