"""Parser for damage entered as text, such as `f12 l5 fl3 laser 2`."""

import re
from collections.abc import Iterator, Mapping, Sequence

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.text import clean_text, join_names

MAX_DAMAGE = 1000

_ENTRY_PATTERN = re.compile(r"[\s,;]*([^\s,;].*?)[\s:]*(?<![-\d])(-?\d{1,4})(?:[\s,;]+|$)")
_NUMBERED_ENTRY_PATTERN = re.compile(r"(\D+ \d+ [^\W\d]+)[\s:]*(-?\d{1,4})(?:[\s,;]+|$)")
"""Matches a prefix with a number inside it, as in `mg 2 amm 4`."""


def abbreviate_part_name(part: str) -> str:
    """Return `f` for front armor, `fl` for front left tire, `ft` or `bt` for a single tire."""
    *words, part_type = part.split()
    letters = "".join(word[0] if word.isalpha() else f"#{word}" for word in words)
    return letters + "t" if part_type == "tire" and len(words) == 1 else letters


def _iter_synonyms(part: str, synonyms: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Yield `part` with its leading words replaced by each of their synonyms, or their initials."""
    words = part.casefold().split()
    for word_count in range(len(words), 0, -1):
        head, tail = " ".join(words[:word_count]), words[word_count:]
        heads = [synonym.casefold() for synonym in synonyms.get(head, ())]
        if re.fullmatch(r"[^\W\d_]+([ -][^\W\d_]+)+", head):
            heads.append("".join(word[0] for word in re.split("[ -]", head)))
        yield from (" ".join([new_head, *tail]) for new_head in heads)


def parse_damage(
    text: str,
    exterior_parts: Sequence[str],
    other_parts: Sequence[str],
    synonyms: Mapping[str, Sequence[str]] | None = None,
) -> list[tuple[str, int]]:
    """Return each part name and amount in `text`, in order, or raise ValidationError.

    Any part matches a prefix of its name, or else its initials. `exterior_parts` are the armor
    and tires. `synonyms` has the other names of a weapon, by its name in lower case.
    """
    remainder, damage = clean_text(text).replace("−", "-"), list[tuple[str, int]]()
    if not remainder or len(remainder) > 1000:
        raise ValidationError("Enter each location and its damage, like f12 l5 fl3.")
    names = {name.casefold(): name for name in (*exterior_parts, *other_parts)}
    fallbacks = {
        synonym: name
        for name in reversed(other_parts)
        for synonym in _iter_synonyms(name, synonyms or {})
        if not any(folded.startswith(synonym) for folded in names)
    }
    aliases = fallbacks | names | {abbreviate_part_name(name): name for name in exterior_parts}
    longest_first = sorted(aliases, key=len, reverse=True)
    while remainder:
        # Try whole names first, since a name such as `MG 2` can contain a number.
        exact_matches = (
            (name, match)
            for name in longest_first
            if (
                match := re.match(
                    rf"(?i){re.escape(name)}[\s:]*(-?\d{{1,4}})([\s,;]+|$)", remainder
                )
            )
        )
        numbered = _NUMBERED_ENTRY_PATTERN.match(remainder)
        if numbered and any(alias.startswith(numbered[1].casefold()) for alias in aliases):
            part = _resolve_part_name(numbered[1], names, fallbacks)
            points, end = int(numbered[2]), numbered.end()
        elif exact_match := next(exact_matches, None):
            part, points, end = (
                aliases[exact_match[0]],
                int(exact_match[1][1]),
                exact_match[1].end(),
            )
        elif entry := _ENTRY_PATTERN.match(remainder):
            part = _resolve_part_name(entry[1], names, fallbacks)
            points, end = int(entry[2]), entry.end()
        else:
            raise ValidationError(
                f"“{remainder[:40]}” needs a location and a number, like f12 or fl3."
            )
        damage.append((part, points))
        remainder = remainder[end:]
    return damage


def _resolve_part_name(prefix: str, names: dict[str, str], fallbacks: dict[str, str]) -> str:
    prefix = prefix.casefold()
    if face := names.get(f"{prefix} armor"):
        return face
    candidates = [name for folded, name in names.items() if folded.startswith(prefix)]
    if not candidates:
        matches = {name for synonym, name in fallbacks.items() if synonym.startswith(prefix)}
        candidates = [name for name in names.values() if name in matches]
    if not candidates:
        raise ValidationError(f"This vehicle has no part called “{prefix[:40]}”.")
    if len(candidates) > 1 and not all(name.startswith(candidates[0]) for name in candidates):
        raise ValidationError(f"“{prefix[:40]}” could be {join_names(candidates[:4])}.")
    return candidates[0]
