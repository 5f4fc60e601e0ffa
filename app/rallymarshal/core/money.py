"""Parsing and formatting of money, which is stored as integer dollars."""

import re

from rallymarshal.core.errors import ValidationError

_AMOUNT = re.compile(r"([+-]?)\$?(\d{1,3}(?:,\d{3}){1,3}|\d{1,12})")


def format_money(dollars: int) -> str:
    return f"{'−' if dollars < 0 else ''}${abs(dollars):,}"


def parse_money(text: str) -> int:
    match = _AMOUNT.fullmatch("".join(text.replace("−", "-").split()))
    if not match:
        raise ValidationError(
            f"“{text[:40]}” isn't an amount. Write whole dollars, like 1200 or -$1,200."
        )
    return int(match[1] + match[2].replace(",", ""))
