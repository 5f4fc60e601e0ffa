"""The display format of calendar dates."""

import datetime


def format_date(day: datetime.date | None) -> str:
    """Return text such as `7 Jan 2027`, or "" for None."""
    return f"{day.day} {day:%b %Y}" if day else ""
