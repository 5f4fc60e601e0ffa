"""Finds the stat lines in free-form text."""

import re
from typing import NamedTuple

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.design.stat_line.lexicon import get_lexicon
from rallymarshal.car_wars.design.stat_line.sections import (
    BODY_LABEL,
    HC,
    LABEL,
    NAME_PREFIX,
    PRICE,
    STAT,
    find_opening,
    is_heading,
    is_prose,
    strip_markup,
)
from rallymarshal.core.errors import ValidationError

MAX_VEHICLES = 1000
MAX_LINES = 50_000


class SplitText(NamedTuple):
    """Each text follows the 1-based number of its first row."""

    stat_lines: list[tuple[int, str]]
    skipped_lines: list[tuple[int, str]]


def split_stat_lines(catalog: Catalog, text: str, title: str = "The text") -> SplitText:
    """Separate text's stat lines from each other and from the prose between them.

    Raise ValidationError, naming the text by title, if it has none or is over a limit.
    """
    if re.match(r'[\s\[]*\{\s*"', text):
        raise ValidationError(f"{title} is JSON. Give the stat lines themselves, as plain text.")
    if text.count("\n") > MAX_LINES:
        raise ValidationError(f"{title} is over the limit of {MAX_LINES:,} lines.")
    lexicon = get_lexicon(catalog)
    skipped_lines: list[tuple[int, str]] = []
    chunks: list[tuple[int, list[str]]] = []
    has_hc = has_price = follows_blank = is_ended = False
    pending_lines: list[tuple[int, str]] = []
    for row, raw_line in enumerate(text.split("\n"), 1):
        if not (line := strip_markup(raw_line)):
            follows_blank = True
            continue
        stat_count, has_label = len(STAT.findall(line)), bool(LABEL.match(line))
        opening = None if has_label else find_opening(lexicon, line)
        is_title = is_heading(lexicon, line)
        starts_vehicle = bool(opening) and not is_title
        repeats_hc = has_hc and not has_label and HC.search(line) and not is_prose(line)
        is_complete = (
            (has_hc and is_title)
            or not chunks
            or is_ended
            or (has_hc and has_price)
            or (follows_blank and (has_hc or has_price))
        )
        if (
            is_complete
            and not stat_count
            and not starts_vehicle
            and not has_label
            and (follows_blank or is_ended or not chunks or is_title)
        ):
            pending_lines.append((row, raw_line.strip()))
            is_ended = True
        elif (
            not chunks
            or (pending_lines and not has_label)
            or (has_hc and (pending_lines or follows_blank) and BODY_LABEL.match(line))
            or (starts_vehicle and (has_hc or has_price))
            or (repeats_hc and (has_price or follows_blank or NAME_PREFIX.match(line)))
        ):
            inline_name = opening and opening.name
            has_title = (
                pending_lines
                and not inline_name
                and is_heading(lexicon, strip_markup(pending_lines[-1][1]))
            )
            has_title = has_title and (starts_vehicle or has_label or not NAME_PREFIX.match(line))
            start, *name = pending_lines.pop() if has_title else (row,)
            chunks.append((start, [*name, raw_line.strip()]))
            skipped_lines += pending_lines
            pending_lines.clear()
            has_hc = has_price = is_ended = False
        else:
            chunks[-1][1].extend(
                [*(pending_line for _, pending_line in pending_lines), raw_line.strip()]
            )
            pending_lines.clear()
            is_ended = False
        if not is_ended:
            has_hc, has_price = (
                has_hc or bool(HC.search(line)),
                has_price or bool(PRICE.search(line)),
            )
        follows_blank = False
        if len(chunks) > MAX_VEHICLES:
            raise ValidationError(f"One import takes at most {MAX_VEHICLES:,} vehicles.")
    skipped_lines += pending_lines
    stat_lines = []
    for row, lines in chunks:
        joined_text = " ".join(map(strip_markup, lines))
        has_stats = HC.search(joined_text) or len({*STAT.findall(joined_text.lower())}) > 1
        has_parts = find_opening(lexicon, joined_text) and "," in joined_text
        if has_stats or (has_parts and not is_prose(joined_text)):
            stat_lines.append((row, "\n".join(lines)))
        else:
            skipped_lines.append((row, lines[0]))
    if not stat_lines:
        raise ValidationError(
            f"{title} contains no stat line. For example: “Hornet: compact, 4 PR tires. "
            "Armor: F30, L25, R25, B30, T5, U10. Top speed 95, HC 3, 3,690 lbs., $9,800.”"
        )
    return SplitText(stat_lines, sorted(skipped_lines))
