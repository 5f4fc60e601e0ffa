"""Shared text formatting, and validation of typed names and text."""

import itertools
import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
lazy from fractions import Fraction

from rallymarshal.core.errors import ValidationError

MAX_NAME_LENGTH = 200
MAX_TEXT_LENGTH = 20_000

_LEFT_TO_RIGHT_MARK = "\u200e"
_RIGHT_TO_LEFT = (
    "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)
_NAME_RUN = re.compile(f"{_RIGHT_TO_LEFT}(?:[ '\"\u200c\u200d-]?{_RIGHT_TO_LEFT})*")
_PROSE_RUN = re.compile(f"{_RIGHT_TO_LEFT}(?:[ '\"\u200c\u200d,.!?-]*{_RIGHT_TO_LEFT})*")
_ASCII_PUNCTUATION = str.maketrans("‘’ʼ´“”„‐‑–—", "''''" + '"""' + "----")


def replace_undecodable(text: str) -> str:
    """Replace the surrogate escapes of a non-UTF-8 file name or argument with U+FFFD."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def clean_name(text: str, subject: str) -> str:
    """Return text with whitespace collapsed. Raise ValidationError if it is empty or too long."""
    name = " ".join(text.split())
    if not name:
        raise ValidationError(f"The {subject} needs a name.")
    if len(name) > MAX_NAME_LENGTH:
        raise ValidationError(
            f"A name can have at most {MAX_NAME_LENGTH} characters; this has {len(name)}."
        )
    return name


def generate_unique_names(
    name: str, used_names: Container[str], separator: str = " "
) -> Iterator[str]:
    """Yield name, `name 2` and so on, except those in used_names, which holds casefolded names."""
    candidates = itertools.chain(
        [name], (f"{name}{separator}{number}" for number in itertools.count(2))
    )
    return (candidate for candidate in candidates if candidate.casefold() not in used_names)


def make_unique_name(name: str, used_names: Container[str], separator: str = " ") -> str:
    return next(generate_unique_names(name, used_names, separator))


def create_id(name: str, used_ids: Container[str], fallback: str) -> str:
    """Return an unused slug of name, such as `munich-stockholm-2`, that is valid in a path."""
    stem = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:40].rstrip("-")
    return make_unique_name(stem or fallback, used_ids, "-")


def normalize_name(name: str) -> str:
    """Return a key that ignores letter case, Unicode form, and the style of quotes and dashes."""
    if name.isascii():
        return name.lower()
    return unicodedata.normalize("NFC", name).casefold().translate(_ASCII_PUNCTUATION)


def clean_text(text: str) -> str:
    if len(text) > MAX_TEXT_LENGTH:
        raise ValidationError(
            f"Text can have at most {MAX_TEXT_LENGTH:,} characters; this has {len(text):,}."
        )
    return text.strip()


def format_count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def join_names(items: Iterable[str]) -> str:
    *leading, last = list(items) or [""]
    return f"{', '.join(leading)} and {last}" if leading else last


def format_ordinal(number: int) -> str:
    is_teen = 10 <= number % 100 <= 20
    return f"{number}{'th' if is_teen else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def format_signed(number: int) -> str:
    return f"{number:+}".replace("-", "−") if number else "0"


def add_bidi_marks(text: str) -> str:
    """Return text with left-to-right marks, so right-to-left runs don't reorder adjacent text.

    A line with no Latin letters is treated as prose, in which punctuation doesn't end a run.
    """
    if text.isascii() or not _NAME_RUN.search(text):
        return text
    mark = _LEFT_TO_RIGHT_MARK
    return "\n".join(
        mark + (_NAME_RUN if re.search("[A-Za-z]", line) else _PROSE_RUN).sub(rf"\g<0>{mark}", line)
        for line in text.replace(mark, "").split("\n")
    )


def escape_formula(text: str) -> str:
    """Return text escaped so that a spreadsheet doesn't evaluate it from CSV or the clipboard."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def capitalize_first(text: str) -> str:
    """Uppercase the first character. Unlike `str.capitalize`, keep the others unchanged."""
    return text[:1].upper() + text[1:]


def format_rounded_percent(probability: Fraction | float) -> str:
    """Return a whole percentage. Only exactly 0 gives a dash, and only exactly 1 gives 100%."""
    if probability in (0, 1):
        return "100%" if probability else "–"
    percentage = round(probability * 100)
    return "<1%" if percentage < 1 else ">99%" if percentage > 99 else f"{percentage}%"
