"""The keys under which a Segment's answers are stored. They are part of the file format."""

VARIATION = "variation"
DIFFICULTY = "difficulty"
WIDTH = "width"
ELIMINATION_STEPS = ("cut/matches", "cut/lower")
SPEND_PREFIX = "spend/"

_PHASES = (
    (VARIATION,),
    ("roll-off/start",),
    ("pool/", "reroll/"),
    ("victim/",),
    ("pay/",),
    ("place/",),
    ELIMINATION_STEPS,
    (SPEND_PREFIX,),
)


def get_phase_index(key: str) -> int:
    """Return the index in `_PHASES` of `key`. An unlisted key comes after all phases."""
    return next(
        (index for index, prefixes in enumerate(_PHASES) if key.startswith(prefixes)), len(_PHASES)
    )


def build_roll_off_key(phase: str, attempt: int, racer: int) -> str:
    return f"roll-off/{phase}/{attempt}/{racer}"


def build_dice_key(racer: int) -> str:
    return f"dice/{racer}"


def build_pool_key(racer: int) -> str:
    return f"pool/{racer}"


def build_reroll_key(racer: int, die: int, occurrence: int) -> str:
    return f"reroll/{racer}/{die}/{occurrence}"


def build_victim_key(failure: int) -> str:
    return f"victim/{failure}"


def build_payment_key(racer: int, failure: int) -> str:
    return f"pay/{racer}/{failure}"


def build_placement_key(racer: int, die: int) -> str:
    return f"place/{racer}/{die}"


def build_spend_key(racer: int, bonus: int) -> str:
    return f"{SPEND_PREFIX}{racer}/{bonus}"
