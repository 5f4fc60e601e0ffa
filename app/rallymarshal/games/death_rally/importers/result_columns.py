"""Guesses the role of each column of a results sheet, from its title and its values."""

import re
from contextlib import suppress

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.times import MINUTE, SECOND
from rallymarshal.games.death_rally.rules.event_tables import MAX_STAGES
from rallymarshal.importers import value_parsers
from rallymarshal.importers.mapping import SourceMapping, split_words
from rallymarshal.importers.questions import IGNORE, CellValue
from rallymarshal.importers.table_reader import normalize_title
from rallymarshal.importers.vocabulary import build_aliases, get_pattern

ROLES = {
    "car": "Car",
    "team": "Team",
    "stage": "Stage",
    "time": "Time",
    "penalty": "Penalty",
    "penalty-mmss": "Penalty (h:mm as m:ss)",
    "status": "Status",
    "total": "Total",
    "position": "Position",
}
PENALTY_ROLES = ("penalty", "penalty-mmss")

_DATE = r"\d+(?:st|nd|rd|th)?\W*(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)"
_DATE += r"(?:uary|ruary|ch|il|[ey]|ust|t|tember|ober|ember)?\b|\d+[-/.]\d"
NUMBERED_STAGE = re.compile(
    rf"(?!{_DATE}){get_pattern('results', 'stage_prefix')}?[\W_]{{0,2}}(\d{{1,4}})"
    r"(?:[\W_]+(.*))?",
    re.I,
)

_UNITS = {"seconds": "s|secs?|seconds", "minutes": "mins?|minutes", "hours": "h|hrs|hours"}
_UNITS |= {"h:mm": "hh?:mm|h:m(?:in)?", "clock": r"(?:h+:)?m+(?:in)?:s+(?:ec)?(?:[.,]\w+)?"}
_ALIASES = build_aliases("results")


def _compile_title(filler: str, *keywords: str) -> re.Pattern[str]:
    """Return a pattern for titles that have a word of keywords, and otherwise only fillers."""
    any_word = get_pattern("results", *keywords, filler, "title_filler")
    return re.compile(rf"(?=.*\b{get_pattern('results', *keywords)}\b)(?:{any_word}\b ?)+")


_PENALTY_TITLE = re.compile(
    r"(?!.*\b(?:incl|excl|with|after))(?:(?:.* )?pens?(?: \d+)?|.*\bpenalt(?:y|ies)\b.*)"
)
_TOTAL_TITLE = _compile_title("total_filler", "total")
_IDENTITY_TITLE = re.compile(rf"(?:\w+ )?{get_pattern('results', 'identity')}")
_UNUSED_TITLE = _compile_title("unused_filler", "unused", "identity")
_ADJUSTMENT_WORD = re.compile(rf"\b{get_pattern('results', 'adjustment')}\b")
_NAMED_STAGE_TITLE = re.compile(get_pattern("results", "stage_name"))


def split_unit(title: str) -> tuple[str, str]:
    """Return title without a unit such as `(seconds)` or `(h:mm)`, and that unit's name."""
    for unit, pattern in _UNITS.items():
        suffix = (
            rf"(?i) ?[(\[](?:in )?(?:{pattern})[)\]]$|(?:(?<=time)|(?<=penalty))[ _](?:{pattern})$"
        )
        if match := re.search(suffix, title):
            return title[: match.start()], unit
    return title, title.casefold() if title.casefold() in _UNITS else ""


def score_results_header(keys: list[str]) -> int:
    roles = {
        _ALIASES.get(re.sub("(?<=^time)(?:s|secs?|seconds|min|minutes)$", "", k)) for k in keys
    }
    has_stages = any(NUMBERED_STAGE.fullmatch(key) for key in keys) and not any(
        key.isdigit() and int(key) > MAX_STAGES for key in keys
    )
    is_long = {"stage", "time"} <= roles
    has_entrant = "car" in roles or ("driver" in roles and (has_stages or is_long))
    if not has_entrant or sum(map(bool, keys)) < 2:
        return 0
    if not (has_stages or is_long) and {"team", "driver"} <= roles:
        return 1  # An entry list, which the roster importer rates higher.
    role_count = len(roles & {"car", "team", "stage", "time"}) + ("penalt" in "".join(keys))
    return role_count + 10 * is_long + 5 * has_stages


def find_label_column(mapping: SourceMapping, roles: list[str]) -> int | None:
    """Return the index of the column that names each row's stage, or None for a wide sheet."""
    if roles.count("stage") != 1 or _sample_times(mapping, index := roles.index("stage")):
        return None
    title = mapping.titles[index]
    is_label = normalize_title(title) in _ALIASES or "time" in roles
    return index if is_label and not NUMBERED_STAGE.fullmatch(split_unit(title)[0]) else None


def find_identity_columns(mapping: SourceMapping) -> list[int]:
    """Return the columns besides the name that describe an entrant, such as team and number."""
    return mapping.find_columns("team", "position") + [
        index
        for index in mapping.find_columns(IGNORE)
        if (title := mapping.titles[index]) == "#"
        or _IDENTITY_TITLE.fullmatch(split_words(title))
        or _ALIASES.get(normalize_title(title)) in ("car", "driver")
    ]


def guess_roles(mapping: SourceMapping) -> list[str]:
    """Return a role for each column, or "" where a wrong guess could change the results."""
    titles = [split_unit(title)[0] for title in mapping.titles]
    column_times = [_sample_times(mapping, index) for index in range(len(titles))]
    roles = [
        mapping.column_answers.get(index) or _ALIASES.get(normalize_title(title), "")
        for index, title in enumerate(titles)
    ]
    known = [(n, role) for n, role in enumerate(roles) if n not in mapping.column_answers]
    labels = [n for n, role in known if role == "stage"]
    is_long = bool(labels) or find_label_column(mapping, roles) is not None
    for index, role in known:
        if role == "stage" and index != min(labels, key=lambda n: titles[n].casefold() == "leg"):
            roles[index] = IGNORE
        elif role in ("status", "position") and column_times[index]:
            roles[index] = "total"
    _choose_entrant_column(mapping, roles, labels[:1])
    numbers = [int(m[1]) if (m := NUMBERED_STAGE.fullmatch(title)) else None for title in titles]
    title_words = [split_words("no" if title == "#" else title) for title in titles]
    has_named_stages = not is_long and all(
        number is None or _TOTAL_TITLE.fullmatch(words)
        for number, words in zip(numbers, title_words, strict=True)
    )
    penalty_count = sum(bool(_PENALTY_TITLE.fullmatch(words)) for words in title_words)
    stages: list[int] = []
    for index, words in enumerate(title_words):
        values, times, number = mapping.sample_column(index), column_times[index], numbers[index]
        is_unique_stage = number is not None and numbers.count(number) == 1 and times
        if roles[index]:
            pass
        elif _PENALTY_TITLE.fullmatch(words):
            is_text = values and not any(re.match(r"\W?\d", str(value)) for value in values)
            is_sum = "total" in words and penalty_count > 1
            roles[index] = IGNORE if is_sum else "" if is_text else "penalty"
        elif _TOTAL_TITLE.fullmatch(words):
            roles[index] = "total" if times or not any(column_times) else IGNORE
        elif _UNUSED_TITLE.fullmatch(words) and not is_unique_stage:
            roles[index] = IGNORE
        elif not is_long and _is_subtotal(mapping, index, stages):
            roles[index] = "total"
        elif number is not None and not is_long:
            roles[index] = "" if number in (numbers[n] for n in stages) else "stage"
        elif not times and not any(map(value_parsers.parse_unitless_number, values)):
            roles[index] = "" if values else IGNORE
        elif _NAMED_STAGE_TITLE.fullmatch(words) and not is_long:
            roles[index] = "stage"
        elif titles[index] and has_named_stages and not _ADJUSTMENT_WORD.search(words):
            is_stage = _has_stage_values(mapping, index, times) if times else not any(column_times)
            roles[index] = "stage" if is_stage and not _is_derived(mapping, index, stages) else ""
        if roles[index] == "stage":
            stages.append(index)
    if stages and not is_long:
        roles = ["total" if (n, "time") in known else role for n, role in enumerate(roles)]
        # With no total to confirm the sum, ignored times may be a stage, or what the cars rank by.
        for index, words in enumerate(title_words if "total" not in roles else ()):
            is_gap = any(str(value).startswith("+") for value in mapping.sample_column(index))
            if roles[index] == IGNORE and column_times[index] and not is_gap:
                roles[index] = "" if has_named_stages or "best" in words else IGNORE
    return roles


def _choose_entrant_column(mapping: SourceMapping, roles: list[str], labels: list[int]) -> None:
    """Name entrants by driver if there is no Car column, or if it holds models that repeat."""

    def has_duplicates(index: int) -> bool:
        columns = [index, *labels, *(n for n, role in enumerate(roles) if role == "team")]
        keys = [tuple(cells[n] for n in columns) for _, cells in mapping.rows if cells[index]]
        return len(set(keys)) < len(keys)

    drivers = [index for index, role in enumerate(roles) if role == "driver"]
    cars = [index for index, role in enumerate(roles) if role == "car"]
    for index in drivers:
        roles[index] = IGNORE
    if drivers and "car" not in mapping.column_answers.values():
        is_unique = all(cells[n] != "" for _, cells in mapping.rows[:1] for n in labels)
        if not cars or (
            is_unique and all(map(has_duplicates, cars)) and not has_duplicates(drivers[0])
        ):
            for index in cars:
                roles[index] = IGNORE
            roles[drivers[0]] = "car"


def _has_stage_values(mapping: SourceMapping, index: int, times: list[int]) -> bool:
    """Return False for values that look like gaps, times of day or penalties."""
    samples = [mapping.sample_column(n) for n in range(len(mapping.titles))]
    has_tenths = [any(re.search(r":\d\d[.,]\d", str(v)) for v in values) for values in samples]
    return not (
        any(re.match(r"[+-]|[0:.,]+$", str(value)) for value in samples[index])
        or all(time % MINUTE == 0 and time >= 360 * MINUTE for time in times)
        or (not has_tenths[index] and 2 * len(samples[index]) <= max(map(len, samples)))
        or (not has_tenths[index] and any(has_tenths) and isinstance(samples[index][0], str))
    )


def _sample_rows(mapping: SourceMapping, columns: list[int]) -> list[list[int]]:
    """Return the times in columns, for the first rows that have them all."""
    rows = ([_parse_clock_time(cells[n]) for n in columns] for _, cells in mapping.rows[:20])
    return [row for row in rows if all(time > 1 for time in row)]


def _is_derived(mapping: SourceMapping, index: int, stages: list[int]) -> bool:
    """Return whether the column looks like a best time, a gap or a total of the stages before."""
    rows = _sample_rows(mapping, [*stages, index]) if len(stages) > 1 else []
    return bool(rows) and (
        all(last in earlier for *earlier, last in rows)
        or all(5 * last < min(earlier) for *earlier, last in rows)
        or all(0 <= last - sum(earlier) <= min(earlier) / 2 for *earlier, last in rows)
    )


def _is_subtotal(mapping: SourceMapping, index: int, stages: list[int]) -> bool:
    """Return whether, in most rows, the column is the sum of the stages just before it."""
    title = split_unit(mapping.titles[index])[0]
    if not re.match(r"(?i)leg|day", title) and NUMBERED_STAGE.fullmatch(title):
        return False
    if stages and re.sub(r"\d.*", "", title) == re.sub(r"\d.*", "", mapping.titles[stages[-1]]):
        return False
    rows = _sample_rows(mapping, [*stages, index])
    return any(
        2 * sum(abs(row[-1] - sum(row[start:-1])) < SECOND for row in rows) > len(rows)
        for start in range(len(stages) - (not NUMBERED_STAGE.fullmatch(title)))
    )


def _sample_times(mapping: SourceMapping, index: int) -> list[int]:
    return list(filter(None, map(_parse_clock_time, mapping.sample_column(index))))


def _parse_clock_time(value: CellValue) -> int:
    """Return value in tenths of a second, or 0 if it is a plain number or no time."""
    if value_parsers.parse_unitless_number(value) is None:
        with suppress(ValidationError):
            return value_parsers.parse_duration(value)
        return int(isinstance(value, str) and bool(re.match(r"\d+[:.]\d\d(?![\d/-])", value)))
    return 0
