"""Finds the armor values in a stat line."""

import re
from typing import NamedTuple

from rallymarshal.car_wars.design.stat_line.lexicon import ARMOR_MARK
from rallymarshal.car_wars.vehicles import FACES

_FACE = (
    r"(?:front|back|rear|(?:left|right)(?: side)?|sides?|top|under(?:body|side)?|bottom"
    r"|[lrtu][fb]|lr|rl|[fblrtu])(?![a-z])"
)
_FACE_SEPARATOR = r"/| ?& ?| and "
_FACES = (
    rf"(?P<faces>{_FACE}(?:(?:{_FACE_SEPARATOR}){_FACE}){{0,5}}|all (?:a?round|faces|locations))"
)
_POINTS = r"(?P<first>\d{1,3})(?: ?/ ?(?P<second>\d{1,3}))?(?![\d-]|\.\d|,\d{3}(?!\d))"
_FACE_FIRST = re.compile(
    rf"(?<![^\W\d])(?<![^\d]/){_FACES} ?[:=-]? ?{_POINTS}"
    r"(?! ?(?:pts?|points?)\b\.? ?[a-z])",
    re.I,
)
_POINTS_FIRST = re.compile(
    rf"(?<![\w/]){_POINTS} ?(?:(?:pts?\.?|points) )?(?:(?:on|in) )?(?:each )?{_FACES}", re.I
)
_LISTS = re.compile(
    rf"\(?\b(?P<faces>{_FACE}(?:/{_FACE}){{1,5}})\)? ?[:=]? ?"
    r"(?P<values>\d{1,3}(?:/\d{1,3}){1,5})",
    re.I,
)
_GAP = re.compile(r"(?:[ ,;./]|and|each|\([^()]{0,60}\)|(?:w/ ?|with )[^,;.]{1,30}){0,9}", re.I)
_LABEL = re.compile(
    r"(?:(?<!component )(?<!body )(?<!impact )armou?r|metal|plastic)(?!.*(?:discharger|weapon))",
    re.I,
)
_FACES_BY_WORD = {face[0]: (face,) for face in FACES} | {
    "rear": ("back",),
    "bottom": ("underbody",),
    **dict.fromkeys(("side", "sides", "lr", "rl"), ("left", "right")),
    "a": FACES,
}


class ArmorValue(NamedTuple):
    faces: tuple[str, ...]
    """Empty for a position that only long vehicles have, such as `LF`."""
    first: int
    second: int | None


def extract_armor(text: str) -> tuple[str, list[list[ArmorValue]]]:
    """Return text with ARMOR_MARK in place of each run of armor values, and the runs."""
    text = _LISTS.sub(_pair_lists, text.replace(ARMOR_MARK, " "))
    runs = max(
        (_find_runs(pattern, text) for pattern in (_FACE_FIRST, _POINTS_FIRST)),
        key=lambda runs: sum(map(len, runs)),
    )
    pieces, end = [], 0
    for run in runs:
        for match in run:
            # A remark between two faces, such as `(ramplate)`, is a part.
            pieces += [text[end : match.start()], f" {ARMOR_MARK}," if match is run[0] else ","]
            end = match.end()
    return "".join([*pieces, text[end:]]), [[*map(_parse_value, run)] for run in runs]


def _pair_lists(match: re.Match[str]) -> str:
    """Rewrite `F/L/R: 30/25/25` as `F30, L25, R25`. `L/R 6/5` is metal and plastic on both."""
    faces, values = match["faces"].split("/"), match["values"].split("/")
    if len(faces) != len(values) or (len(faces) == 2 and not match[0].startswith("(")):
        return match[0]
    return ", ".join(f"{face} {value}" for face, value in zip(faces, values, strict=True))


def _find_runs(pattern: re.Pattern[str], text: str) -> list[list[re.Match[str]]]:
    runs: list[tuple[bool, list[re.Match[str]]]] = []
    end = 0
    for match in pattern.finditer(text):
        gap = text[end : match.start()]
        if runs and len(gap) < 90 and _GAP.fullmatch(gap):
            runs[-1][1].append(match)
        else:
            prefix = re.split(r"[,;.] (?=.{4})", gap[-120:])[-1]
            runs.append((bool(_LABEL.search(prefix)), [match]))
        end = match.end()
    # Dischargers use the same notation, as in `(1 front, 1 left, 1 right)`.
    return [
        run
        for has_label, run in runs
        if has_label or (len(run) > 1 and pattern is _FACE_FIRST and len(run[0]["faces"]) == 1)
    ]


def _parse_value(match: re.Match[str]) -> ArmorValue:
    words = re.split(_FACE_SEPARATOR, match["faces"].lower())
    faces = [
        face
        for word in words
        if not re.fullmatch("[lrtu][fb]", word)
        for face in _FACES_BY_WORD.get(word) or _FACES_BY_WORD[word[0]]
    ]
    second = int(match["second"]) if match["second"] else None
    return ArmorValue(tuple(faces), int(match["first"]), second)
