"""Parses the totals and performance that a stat line states. Text must have single spaces only."""

import re
from collections.abc import Callable

from msgspec import Struct

type NoteCallback = Callable[[str], None]

_KILOGRAMS_PER_POUND, _KILOMETERS_PER_MILE = 0.45359237, 1.609344
_KILOGRAMS, _KILOMETERS_PER_HOUR = r"kgs?|kilo(?:s|gram(?:me)?s?)?", r"km(?:[/p]?hr?)?|kph"
_NUMBER = r"(?<![\d,.])(\d{1,3}(?:,\d{3}){1,3}(?:\.\d{1,2})?|\d{1,9}(?:\.\d{1,3})?)(?!\d)"
_PARENTHETICAL = re.compile(r"\[[^\[\]]{0,300}\]|\([^()]{0,300}\)")
_CLAUSE_END = re.compile(r"[,;](?= )|(?<=[\d)])\. |(?<=lbs)\. ", re.I)
_CAPACITY_CONTEXT = re.compile(
    r"cargo|capacity|\bmax|\bload|allocat|spare|spaces|left over|tow", re.I
)

_HC = re.compile(
    r"\b(?:hc|handling class)\b ?(?:[:=]|of|is)? ?(-?\d{1,2})(?![\d.]\d)|\bhc(\d)", re.I
)
_TOP_SPEED = re.compile(
    r"\b(?:(?:top|max\.?) ?(?:speed|spd\.?)|ts) ?(?:[:=]|of|is)? ?"
    r"(\d{1,3}(?:\.\d{1,2}|,\d(?=[,;.] |\.?$| ?[mk]| hc))?)(?!\d)"
    rf"(?P<metric> ?(?:{_KILOMETERS_PER_HOUR})\b)?",
    re.I,
)
# No vehicle weighs 3.690 lbs. or costs $9.800, so these are thousands separators.
_ALTERNATE_THOUSANDS = re.compile(
    r"(?<![\d,.])(\d{1,3})\.(\d{3})(?!\d)|(?<=\$)(\d{1,3}) (\d{3})(?!\d| ?lb)"
    r"|(?<=[,;] )(\d{1,2}) (\d{3})(?= ?(?:lb|kg))"
)
_FAST = r"(?:@|at|over|above|>) ?60|60 ?\+|60 ?mph|spoiler|air ?dam"
_OFF_ROAD = r"off[- ]?road|(?-i:\bOR\b)"


_ACCELERATION = re.compile(
    r"\b(?:accel\w*(?: at| of)?|acc)\b\.? ?[:=]? ?(\d{1,2}(?:\.\d)?)(?!\d)", re.I
)
_BOOST = r"(?:w/ ?|with )(?:overdrive|od\b|(?:hd)?htms?\b)"
_UNBOOSTED_VALUE = re.compile(
    rf" ?(?:mph )?\(?{_BOOST}\)?[,;/ (]+(\d{{1,3}}(?:\.\d)?) ?(?:mph )?(?:without|w/o|normal)", re.I
)
_QUALIFIER = (
    r"\d[\d.]*(?<!\.)(?:,\d(?!\d))?(?![\d,.]* ?(?:lbs?\b|pounds))(?! ?[a-z]+ t[iy]res)|[/+@>:=~ -]"
    rf"|\([^()]{{0,80}}\)|{_BOOST}|(?:w/ ?|with )(?:spoiler|air ?dam|sidecar)"
    r"|,(?= ?\d[\d.]* ?(?:mph )?(?:without|w/o|with\b|w/|@|over\b|above\b|or\b|off[- ]?road))"
    rf"|(?<![a-z])(?:mph|{_KILOMETERS_PER_HOUR}|or|off[- ]?road|on[- ]?road|without|w/o"
    r"|normal(?:ly)?|for both|add|when"
    r"|going|over|above|at|of|is|speeds?)\b"
)
_AMOUNT = r"\d(?:[\d,.]{0,12}\d)?(?: \d{3}\b)?"
_CAPACITY = rf"(?:{_AMOUNT}|no) ?(?:(?:lbs?|{_KILOGRAMS})\b\.?|pounds|(?:cargo )?spaces?\b)"
_FIGURE = re.compile(
    r"(?<!in )\b(?:cargo(?: capacity| space)?|gear allocation|spare capacity) ?:? ?"
    rf"(?:\[[^\[\]]{{0,300}}\]|none|{_CAPACITY}(?:,? ?(?:and )?{_CAPACITY})?)"
    rf"|\b{_CAPACITY}(?:,? (?:and )?{_CAPACITY})? (?:of |for |in )?"
    r"(?:cargo(?: capacity)?|left over)\b(?! ?:| capacity:)"
    rf"|(?:\b(?:off[- ]?road|base) )?"
    r"\b(?:accel[a-z]*(?: at)?|acc|(?:top|max\.?) ?(?:speed|spd)|ts|hc|handling class)"
    rf"(?![a-z])\.?(?= ?(?:[:=]|of|is)? ?-?\d)(?:{_QUALIFIER}){{0,60}}"
    rf"|(?:\b(?:total )?(?:weight|weighs|wt|costs?|price|total)\.? ?[:=]? ?)?"
    rf"(?:\$ ?{_AMOUNT}(?:k\b)?"
    rf"|(?<![\w.]){_AMOUNT} ?(?:lbs?|pounds|{_KILOGRAMS})\b)"
    rf"|\b(?:total )?(?:weight|wt|cost|price)\.? ?[:=]? ?{_AMOUNT}",
    re.I,
)


class StatedFigures(Struct, frozen=True):
    """The figures that a line gives, each None if it gives none."""

    cost: float | None = None
    weight: float | None = None
    acceleration: float | None = None
    top_speed: float | None = None
    hc: int | None = None
    hc_fast: int | None = None
    hc_off_road: int | None = None


def parse_figures(text: str, add_note: NoteCallback) -> StatedFigures:
    hc_values = _parse_handling(text, add_note)
    weight, cost = _parse_weight_and_cost(text, add_note)
    text = re.sub(r"\[[^\[\]]{0,300}\]", " ", text)
    acceleration = _get_unboosted_value(_ACCELERATION.search(text))
    return StatedFigures(cost, weight, acceleration, _parse_top_speed(text, add_note), *hc_values)


def remove_figures(text: str) -> str:
    """Return text with a comma in place of each total, performance figure and cargo capacity."""
    return _FIGURE.sub(",", text)


def _get_unboosted_value(match: re.Match[str] | None) -> float | None:
    """Return match's value, or the one that follows if that is with overdrive and motors off."""
    match = match and (_UNBOOSTED_VALUE.match(match.string, match.end()) or match)
    return float(match[1].replace(",", ".")) if match else None


def _has_pattern(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.I))


def _parse_handling(text: str, add_note: NoteCallback) -> tuple[int | None, int | None, int | None]:
    """Return the base HC, the HC above 60 mph and the off-road HC, each None if not stated."""
    # `+1 HC` and `off-road HC 2` aren't the base.
    matches = [
        m
        for m in _HC.finditer(text)
        if not _has_pattern(f"(?:{_OFF_ROAD}) $", _get_preceding_text(text, m))
    ]
    if not matches:
        return None, None, None
    base = int(matches[0][1] or matches[0][2])
    tail = text[matches[0].end() :][:120]
    tail = re.split(r"\$|[\d,.]{3,9} ?lbs|accel|top speed|armou?r|cost|weight", tail, flags=re.I)[0]

    def parse_variant(condition: str) -> int | None:
        delta_pattern = rf"(add |\+|-(?=\d))(\d)\b[^\d;]{{0,24}}?(?:{condition})"
        if match := re.search(delta_pattern, tail, re.I):
            return base + int(match[2]) * (-1 if match[1] == "-" else 1)
        suffix_pattern = (
            rf"(?<!\d)(\d)(?!\d)(?: ?(?:when|going|with|w/|speeds|at|hc) ?){{0,3}} ?(?:{condition})"
        )
        match = re.search(suffix_pattern, tail, re.I) or re.search(
            rf"(?:{condition})(?: ?mph)?(?: hc)?:? (\d)\b", tail, re.I
        )
        return int(match[1]) if match else None

    fast, off_road = parse_variant(_FAST), parse_variant(_OFF_ROAD)
    if off_road is None and (
        off_road_match := re.search(rf"(?:{_OFF_ROAD}) hc:? ?(-?\d)\b", text, re.I)
    ):
        off_road = int(off_road_match[1])
    if fast is None and off_road is None and re.match(r" ?[/(] ?\d", tail):
        add_note(f"The second HC has no condition, so only HC {base} is kept.")
    return base, fast, off_road


def _parse_top_speed(text: str, add_note: NoteCallback) -> float | None:
    match = _TOP_SPEED.search(_PARENTHETICAL.sub(" ", text))
    speed = _get_unboosted_value(match)
    if speed and match and match["metric"]:
        return _convert_metric(speed, "km/h", _KILOMETERS_PER_MILE, "mph", add_note)
    return speed


def _convert_metric(
    value: float, metric_unit: str, divisor: float, unit: str, add_note: NoteCallback
) -> float:
    converted = round(value / divisor)
    add_note(f"{value:,g} {metric_unit} is converted to {converted:,} {unit}.")
    return converted


def _parse_weight_and_cost(text: str, add_note: NoteCallback) -> tuple[float | None, float | None]:
    text = re.sub(r"\[[^\[\]]{0,300}\]", " ", text)
    text = re.sub(
        r"\$ ?(\d{1,4}(?:\.\d{1,3})?) ?[kK]\b", lambda m: f"${float(m[1]) * 1000:.0f}", text
    )
    text = _ALTERNATE_THOUSANDS.sub(lambda match: ",".join(filter(None, match.groups())), text)
    weights = _find_vehicle_values(
        rf"{_NUMBER} ?(?:lbs?\b|pounds)"
        rf"|\b(?:weight|wt)\.? ?[:=]? ?{_NUMBER}(?![\d,.]* ?(?:{_KILOGRAMS})\b)",
        text,
    )
    metric_weights = (
        [] if weights else _find_vehicle_values(rf"{_NUMBER} ?(?:{_KILOGRAMS})\b", text)
    )
    costs = _find_vehicle_values(rf"\$ ?{_NUMBER}|\b(?:cost|price) ?[:=]? ?{_NUMBER}", text)
    weight = _select_value(weights or metric_weights, costs, "weight", text, add_note)
    if weight and metric_weights:
        weight = _convert_metric(weight, "kg", _KILOGRAMS_PER_POUND, "lbs", add_note)
    return weight, _select_value(costs, weights or metric_weights, "cost", text, add_note)


def _get_preceding_text(text: str, match: re.Match[str]) -> str:
    return _CLAUSE_END.split(text[max(match.start() - 40, 0) : match.start()])[-1]


def _find_vehicle_values(pattern: str, text: str) -> list[re.Match[str]]:
    """Return pattern's matches, except cargo, load and towing capacities."""
    return [
        match
        for match in re.finditer(pattern, text, re.I)
        if not _CAPACITY_CONTEXT.search(_get_preceding_text(text, match))
        and not re.match(
            r"\.? (?:of |for |in )?(?:cargo|spare|left)\b(?!:)", text[match.end() :][:20]
        )
    ]


def _select_value(
    matches: list[re.Match[str]],
    adjacent_matches: list[re.Match[str]],
    field_name: str,
    text: str,
    add_note: NoteCallback,
) -> float | None:
    """Return the value of matches, or None if there is none or it is ambiguous.

    Among different values, prefer one labelled total, then one labelled field_name, then one beside
    any of adjacent_matches, since weight and cost are usually adjacent, then one not in brackets.
    """
    nearby_offsets = {
        boundary + gap for m in adjacent_matches for boundary in m.span() for gap in range(-4, 5)
    }
    for candidates in (
        matches,
        [m for m in matches if _has_pattern("total", _get_preceding_text(text, m))],
        [m for m in matches if _has_pattern(field_name, _get_preceding_text(text, m) + m[0])],
        [m for m in matches if nearby_offsets.intersection(m.span())],
        [m for m in matches if "(" not in _get_preceding_text(text, m)],
    ):
        if len(amounts := {float((m[1] or m[2]).replace(",", "")) for m in candidates}) == 1:
            return amounts.pop()
    if matches:
        add_note(f"More than one {field_name} is given, so it is left blank.")
    return None
