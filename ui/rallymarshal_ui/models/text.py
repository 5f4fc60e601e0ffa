"""Prepares arbitrary text for Qt's wrapping labels and tooltips."""

import html
import re

from rallymarshal.core.text import add_bidi_marks

_LONG_WORD_PATTERN = re.compile(r"[^\s/\u200b]{24}(?=\w[^\s/\u200b]{15})")


def insert_break_points(text: str) -> str:
    """Insert zero-width spaces into very long words, because Qt wraps only between words."""
    return add_bidi_marks(_LONG_WORD_PATTERN.sub("\\g<0>\u200b", text))


def format_tooltip(text: str) -> str:
    """Escape `text` as HTML, because a tooltip would otherwise guess its format."""
    if not text:
        return ""
    return f"<p style='white-space:pre-wrap'>{html.escape(insert_break_points(text))}</p>"
