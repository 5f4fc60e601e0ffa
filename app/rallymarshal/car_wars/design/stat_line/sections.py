"""Divides one stat line into its name, vehicle, sidecar and trailing prose."""

import re
import unicodedata
from typing import NamedTuple

from rallymarshal.car_wars.design.stat_line.lexicon import Kind, Lexicon, split_terms

NAME_PREFIX = re.compile(r"(?P<name>[^,;]{1,200}?)(?:: | ?-- ?| ?[–—] ?| - )")
LABEL = re.compile(
    r"\W{0,3}(?:(?:[\w/-]{1,30} ){0,4}armou?r\b|accel|top speed|hc\b|handling|cost|weight"
    r"|(?:body|kind|type|chassis|suspension|power plant|engine|crew):"
    r"|total|cargo|\$\d|personal eq|weapons?:|equipment|accessories|tires?:|[\d,.]+ ?(?:lbs|kg))",
    re.I,
)
STAT = re.compile(
    r"\b(?:hc|handling class|top speed|accel\w*)\W{0,4}\d|\d ?lbs?\b|\bchassis\b|\bsuspension\b"
    r"|\btires\b|\barmou?r\W{0,3}f ?\d|\$ ?\d",
    re.I,
)
BODY_LABEL = re.compile(r"(?:body|kind|type):", re.I)
HC = re.compile(r"\b(?:hc|handling class)\W{0,4}\d", re.I)
PRICE = re.compile(r"\$ ?\d|\bcost\W{1,3}\d", re.I)
_MARKUP = re.compile(r"\*\*|__|\[/?[biu]\]|^(?:[>#*•-]+|\d{1,3}[.)]) ", re.I)
_STRONG_SEPARATOR = re.compile(r": ?| ?-- ?| ?[–—] ?| - ")
_WEAK_SEPARATOR = re.compile(r"^|[.,] ")
_BODY_CLAUSE_END = ",", ".", "(", "with"
_BODY_MODIFIERS = "reversed", "carbon frame", "streamlined", "sloped", "six wheels", "car", "filler"
_PROSE = re.compile(
    r"\b(?:is|are|was|it|its|this|these|can|will|would|should|you|your|if|but|costs|saves|replaces?"
    r"|removes?|swap|drop|instead|upgrade|downgrade|options?|variants?|notes?|tactics|trailer)\b",
    re.I,
)
_ARMOR_VALUE = re.compile(r"\b(?:f|front) ?:? ?\d|\barmou?r\b[^.;]{0,20}\d", re.I)
_WEIGHT = re.compile(r"\d ?(?:lbs?|pounds|kgs?)\b|\bweight\W{1,3}\d", re.I)
_SENTENCE_START = re.compile(r"\n|(?<=[.!?]) (?=[^a-z])")
_SIDECAR = re.compile(
    r"(?:^|(?<=[\d.,;:)\n]))\s?(?:[-–—+] |and )?(?P<start>(?:[a-z][a-z-]{0,10}\.? )?side-?car)\b",
    re.I,
)
_SECTION_LABEL = re.compile(
    r"(?:^|(?<=\W))(?:name|body|kind|type|crew|weapons?|armament|accessories"
    r"|(?<!personal )equipment) ?:",
    re.I,
)
_NOUN_LABEL = re.compile(
    r"(?:^|(?<=[,;.] ))(chassis|suspension|power plant|plant|engine|t[iy]res) ?: ?"
    r"((?:\w{1,3}\.|(?! w/| with )[^,;.:(]){1,60})",
    re.I,
)


class Opening(NamedTuple):
    name: str
    body_end: int


class Sections(NamedTuple):
    name: str
    vehicle: str
    sidecar: str
    prose: str


def strip_markup(line: str) -> str:
    line = unicodedata.normalize("NFC", line)
    return _MARKUP.sub("", " ".join(line.replace("\u200b", "").split()))


def is_prose(text: str) -> bool:
    """Return whether text's first sentence has a word that stat lines don't use."""
    return bool(_PROSE.search(_SENTENCE_START.split(text[:300], maxsplit=1)[0]))


def find_opening(lexicon: Lexicon, text: str) -> Opening | None:
    """Return the name and the end of the body, if text starts with an optional name and a body."""
    text = text[:280]
    for separator in (*_STRONG_SEPARATOR.finditer(text), *_WEAK_SEPARATOR.finditer(text)):
        name, has_body, end = text[: separator.start()], False, 0
        if len(name) > 200 or STAT.search(name):
            continue
        for term in split_terms(lexicon, text[separator.end() :][:60]):
            if term.keyword in _BODY_CLAUSE_END:
                break
            if Kind.BODY in term.meanings or Kind.UNLISTED_BODY in term.meanings:
                has_body, end = True, term.end
            elif term.keyword not in _BODY_MODIFIERS and Kind.CHASSIS not in term.meanings:
                has_body = False
                break
        if has_body:
            return Opening(name, separator.end() + end)
    return None


def is_heading(lexicon: Lexicon, line: str) -> bool:
    """Return whether line contains only a vehicle's name."""
    if len(line) > 200 or STAT.search(line) or re.search(r"[,;]|\.$", line):
        return False
    opening = find_opening(lexicon, line)
    return opening is None or (opening.body_end == len(line) and not opening.name)


def split_sections(lexicon: Lexicon, text: str) -> Sections:
    first, *rest = [line for line in map(strip_markup, text.splitlines()) if line] or [""]
    has_heading = rest and is_heading(lexicon, first) and not BODY_LABEL.match(first)
    heading = first.rstrip(":-–— ") if has_heading else ""
    text = re.sub(r"(?<=[^\W\d])-\n(?=\w)", "-", "\n".join(rest if heading else [first, *rest]))
    flat_text, name = text.replace("\n", " "), ""
    if opening := find_opening(lexicon, flat_text):
        name = opening.name
    elif not LABEL.match(text) and (match := NAME_PREFIX.match(flat_text)):
        name = "" if STAT.search(match["name"]) else match["name"]
    name = "" if BODY_LABEL.match(text) else name
    text = text[len(name) :]
    vehicle, prose = _split_prose(text)
    sidecar = ""
    if match := _find_sidecar(text, len(vehicle)):
        vehicle = text[: match.start()]
        sidecar, prose = _split_prose(text[match.start("start") :])
    name = re.sub(r"(?i)^name: ?", "", name or heading).strip('"“” ')
    return Sections(name, _join_lines(vehicle), _join_lines(sidecar), " ".join(prose.split()))


def _find_sidecar(text: str, prose_start: int) -> re.Match[str] | None:
    """Return the start of a sidecar that follows the cycle's armor or cost."""
    if not (end_match := _ARMOR_VALUE.search(text) or PRICE.search(text)):
        return None
    for match in _SIDECAR.finditer(text, end_match.end()):
        is_qualifier = (
            re.match(r"with(?:out)? ", match["start"], re.I) and text[match.start() - 1].isdigit()
        )
        if match.start() <= prose_start + 1 and not is_qualifier:
            return None if is_prose(text[match.start("start") :]) else match
    return None


def _split_prose(text: str) -> tuple[str, str]:
    """Return text up to the end of its totals, and the remarks or options that follow."""
    price, armor = PRICE.search(text), _ARMOR_VALUE.search(text)
    hc, weight = HC.search(text), _WEIGHT.search(text)
    if not (anchor := price or hc):
        return text, ""
    is_in_usual_order = bool(price and armor and armor.start() < price.start())
    for boundary in _SENTENCE_START.finditer(text, anchor.end()):
        end, sentence = boundary.start(), text[boundary.end() :][:300]
        has_totals = bool(price and hc and weight) and all(
            match and match.start() < end for match in (hc, weight)
        )
        is_repeat = has_totals and re.match(
            r"(?:total )?(?:cost|weight|hc)\b|[$\d]", sentence, re.I
        )
        is_continued = not is_repeat and (
            LABEL.match(sentence) or re.match(r"[\d,]+$|acc|ts\b", sentence, re.I)
        )
        is_mid_sentence = text[end - 1] in ",;"
        is_finished = is_in_usual_order and not is_mid_sentence and not is_continued
        if is_prose(sentence) or is_finished:
            return text[:end], text[end:]
    return text, ""


def _join_lines(text: str) -> str:
    """Return text on one line, with labelled fields such as `Chassis: heavy` as plain clauses."""
    text = re.sub(r"\n(?=[^\W\d][\w ]{1,20}:)(?<![,;.]\n)(?!armou?r)", ", ", text, flags=re.I)
    text = _NOUN_LABEL.sub(r"\2 \1", text.replace("\n", " ").lstrip(":-–— "))
    return _SECTION_LABEL.sub(",", text)
