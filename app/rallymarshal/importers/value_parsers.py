"""Parses numbers, booleans and durations in the formats that people and spreadsheets use."""

import re
import unicodedata
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.times import HOUR, MINUTE, SECOND, parse_time
from rallymarshal.importers.questions import CellValue
from rallymarshal.importers.table_reader import format_cell_value

UNITS = {"seconds": SECOND, "minutes": MINUTE, "hours": HOUR, "days": 24 * HOUR}
"""Tenths of a second in each unit. Spreadsheets store a time cell as a number of days."""

NULL_MARKERS = frozenset({"", "-", "–", "—", "--", "n/a", "na", "none", "null", "?"})

_MAX_DURATION = 1000 * HOUR
_DIGITS = r"(\d{1,7}(?:[.,]\d{1,9})?)"
_UNIT_DURATION = re.compile(
    rf"(?:pt)?(?:{_DIGITS}h(?:rs?)?)?(?:{_DIGITS}(?:m|min|'))?(?:{_DIGITS}(?:s|sec|\"|''))?"
)
_CLOCK_TIME = re.compile(r"(?:(\d{1,3}):(?=[0-5]\d:))?(\d{1,4}):([0-5]\d)(?:\.(\d)\d{0,8})?")
_DOTTED_TIME = re.compile(r"(?:(\d{1,3})[.:h])?(\d{1,3})[.'’′m](\d\d)(?:[.,\"”]|''|′′)(\d{1,3})")
_TWELVE_HOUR_TIME = re.compile(r"(\d{1,2})(:\d\d(?::[\d.,]{2,12})?)([ap])\.?m\.?")
_GROUPED_NUMBER = re.compile(r"[1-9]\d{0,2}(?:([.,])\d{3})(?:\1\d{3})*")
_INTEGER = re.compile(r"[+-]?[0-9]{1,15}")
_PLAIN_NUMBER = re.compile(r"(\d{1,15}\.?\d{0,20}|\.\d{1,20})(e[+-]?\d{1,2})?")


def is_null_marker(value: CellValue) -> bool:
    return isinstance(value, str) and value.casefold() in NULL_MARKERS


def parse_decimal(value: CellValue, *, decimal_comma: bool = False) -> Decimal:
    """Parse a value such as `1200`, `$1,200.50`, `1.200,50 €`, `(300)` or `92,5`."""
    if isinstance(value, str) and _INTEGER.fullmatch(value):
        return Decimal(value)
    text = _normalize_text(value)
    is_negative = bool(re.fullmatch(r"\D{0,3}\(.*\)|\D{0,3}-.*|.*-", text))
    digits = re.sub(r"^[-+($€£]*(usd)?[-+($€£]*|['’]|(mph|lbs?\.?|usd)?[-)$€£]{0,3}$", "", text)
    if group_match := _GROUPED_NUMBER.fullmatch(digits):
        if digits.count(".") == 1 and not decimal_comma and isinstance(value, str):
            raise ValidationError(f"“{value}” could be thousands or a fraction. Remove the point.")
        digits = digits.replace(group_match[1], "") if isinstance(value, str) else digits
    elif "," in digits and "." in digits:
        integer_part, separator, fraction = digits.rpartition(max(",", ".", key=digits.rfind))
        digits = (
            re.sub("[.,]", "", integer_part) + separator + fraction
            if _GROUPED_NUMBER.fullmatch(integer_part)
            else ""
        )
    digits = digits.replace(",", ".")
    if not _PLAIN_NUMBER.fullmatch(digits) or Decimal(digits) > 10**15:
        raise ValidationError(f"“{format_cell_value(value)[:40]}” isn't a number.")
    return -Decimal(digits) if is_negative else Decimal(digits)


def parse_integer(value: CellValue, *, decimal_comma: bool = False) -> int:
    amount = parse_decimal(value, decimal_comma=decimal_comma)
    if amount != amount.to_integral_value():
        raise ValidationError(f"“{format_cell_value(value)[:40]}” isn't a whole number.")
    return int(amount)


def round_half_up(amount: Decimal) -> int:
    return int(amount.to_integral_value(ROUND_HALF_UP))


def parse_boolean(value: CellValue) -> bool:
    word = format_cell_value(value).casefold()
    if word not in ("yes", "y", "true", "1", "x", "✓", "no", "n", "false", "0"):
        raise ValidationError(f"“{word[:40]}” should be yes or no.")
    return word not in ("no", "n", "false", "0")


def parse_unitless_number(value: CellValue) -> Decimal | None:
    """Return value as a number, or None if it has a colon, a unit or any other text."""
    text = _normalize_text(value).replace(",", ".")
    return (
        Decimal(text) if _PLAIN_NUMBER.fullmatch(text.removeprefix("-").removeprefix("+")) else None
    )


def parse_duration(value: CellValue, unit: str = "seconds") -> int:
    """Return tenths of a second for `1:35.2`, `1h 2m 3s`, a time cell or a number in unit.

    Finer digits are truncated, as in rally timing.
    """
    if isinstance(value, str) and (match := _CLOCK_TIME.fullmatch(value)):
        hours, minutes, seconds, tenths = map(int, match.groups("0"))
        duration = hours * HOUR + minutes * MINUTE + seconds * SECOND + tenths
    elif isinstance(value, date | time | timedelta):
        duration = round(_to_timedelta(value) / timedelta(milliseconds=1)) // 100
    elif (unitless := parse_unitless_number(value)) is not None:
        if "," in str(value) and _GROUPED_NUMBER.fullmatch(str(value)):
            raise ValidationError(f"“{value}” could be thousands or a fraction. Remove the comma.")
        # A number of minutes, hours or days only approximates its tenths, so it is rounded.
        amount = unitless * UNITS[unit]
        duration = round_half_up(amount) if unit != "seconds" else int(round(float(amount), 2))
    else:
        duration = _parse_duration_text(value)
    if abs(duration) > _MAX_DURATION:
        raise ValidationError(
            f"“{format_cell_value(value)[:40]}” is over {_MAX_DURATION // HOUR:,} hours."
        )
    return duration


def _parse_duration_text(value: CellValue) -> int:
    text = _normalize_text(value).removeprefix("+")
    if dotted := _DOTTED_TIME.fullmatch(text):
        hours, minutes, seconds, fraction = dotted.groups()
        if re.fullmatch(r"\d+\.\d\d\.\d\d", text):
            raise ValidationError(f"“{text}” could start with hours or minutes. Use colons.")
        return parse_time(f"{f'{hours}:' if hours else ''}{minutes}:{seconds}.{fraction[0]}")
    if (unit_match := _UNIT_DURATION.fullmatch(text)) and any(unit_match.groups()):
        parts = zip(unit_match.groups("0"), (HOUR, MINUTE, SECOND), strict=True)
        return int(sum((Decimal(n.replace(",", ".")) * size for n, size in parts), Decimal()))
    if clock_match := _TWELVE_HOUR_TIME.fullmatch(text):
        rest = clock_match[2] if clock_match[2].count(":") == 2 else f"{clock_match[2]}:00"
        return parse_time(f"{int(clock_match[1]) % 12 + 12 * (clock_match[3] == 'p')}{rest}")
    return parse_time(re.sub(r"(?<=:\d\d[.,]\d)\d+$", "", format_cell_value(value)))


def _to_timedelta(value: date | time | timedelta) -> timedelta:
    if isinstance(value, timedelta):
        return value
    if isinstance(value, time):
        return datetime.combine(date.min, value.replace(tzinfo=None)) - datetime.min
    # In a time-of-day cell, 24 hours or more is read as a date just after the spreadsheet epoch.
    if isinstance(value, datetime) and date(1899, 12, 31) <= value.date() <= date(1900, 2, 1):
        return value.replace(tzinfo=None) - datetime(1899, 12, 31)
    raise ValidationError(f"{value} is a date, not a time.")


def _normalize_text(value: CellValue) -> str:
    text = unicodedata.normalize("NFKC", format_cell_value(value)[:60]).casefold()
    return re.sub("[−–]", "-", "".join(text.split()))
