"""Parsing and formatting of race times, which are stored as integer tenths of a second."""

import re
from decimal import ROUND_HALF_UP, Decimal

from rallymarshal.core.errors import ValidationError

SECOND = 10
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE

_CLOCK = re.compile(r"([+-]?)(?:(?:(\d{1,4}):)?(\d{1,5}):)?(\d{1,7}(?:\.\d{1,9})?)")


def divide_half_up(numerator: int, denominator: int) -> int:
    return (2 * numerator + denominator) // (2 * denominator)


def format_time(tenths: int) -> str:
    hours, remainder = divmod(abs(tenths), HOUR)
    minutes, remainder = divmod(remainder, MINUTE)
    clock = f"{hours}:{minutes:02}" if hours else str(minutes)
    return f"{'−' if tenths < 0 else ''}{clock}:{remainder // SECOND:02}.{remainder % SECOND}"


def format_gap(tenths: int) -> str:
    return format_time(tenths) if tenths < 0 else f"+{format_time(tenths)}"


def parse_time(text: str) -> int:
    """Return the tenths of a second in `1:02:03.4`, `1:35.2` or seconds, optionally signed."""
    match = _CLOCK.fullmatch(text.strip().replace("−", "-").replace(",", "."))
    if not match:
        raise ValidationError(f"“{text[:40]}” isn't a time. Write it like 1:35.2 or 1:02:03.")
    sign, hours, minutes, seconds = match.groups()
    if (minutes and Decimal(seconds) >= 60) or (hours and int(minutes) >= 60):
        raise ValidationError(f"“{text}” isn't a time: minutes and seconds stop at 59.")
    tenths = int((Decimal(seconds) * SECOND).to_integral_value(ROUND_HALF_UP))
    tenths += int(hours or 0) * HOUR + int(minutes or 0) * MINUTE
    return -tenths if sign == "-" else tenths
