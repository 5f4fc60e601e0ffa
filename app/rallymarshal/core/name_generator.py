"""Generated names for teams, vehicles and characters."""

import tomllib
from collections.abc import Collection
from functools import cache
from itertools import count

from rallymarshal.core.dice import RandomSource, choose_random
from rallymarshal_resources import ROOT

_MAX_ATTEMPTS = 20


@cache
def _load_name_parts() -> dict[str, list[str]]:
    return tomllib.loads((ROOT / "names.toml").read_text(encoding="utf-8"))


def generate_person_name(rng: RandomSource, used_names: Collection[str]) -> str:
    """Return a random name, which is in used_names only if _MAX_ATTEMPTS tries all collide."""
    for _ in range(_MAX_ATTEMPTS):
        name = " ".join(
            choose_random(_load_name_parts()[part], rng) for part in ("given", "family")
        )
        if name not in used_names:
            break
    return name


def find_unused_name(category: str, used_names: Collection[str]) -> str:
    """Return the first name of category (`teams` or `cars`) that is not in used_names.

    Once all are used, they repeat with a number suffix.
    """
    names = (
        f"{name} {n}" if n > 1 else name for n in count(1) for name in _load_name_parts()[category]
    )
    return next(name for name in names if name not in used_names)
