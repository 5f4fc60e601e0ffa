"""Resolves one stat line into a design, the figures that it states, and its unmatched words."""

import re
from itertools import groupby, product

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.catalog.entries import BodyKind
from rallymarshal.car_wars.design import editing
from rallymarshal.car_wars.design.canonical import canonicalize_design
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.design.pricing import find_parts, get_main_armor_type_id
from rallymarshal.car_wars.design.stat_line.armor import extract_armor
from rallymarshal.car_wars.design.stat_line.assembly import Assembler
from rallymarshal.car_wars.design.stat_line.figures import (
    NoteCallback,
    StatedFigures,
    parse_figures,
    remove_figures,
)
from rallymarshal.car_wars.design.stat_line.frame import FrameReader
from rallymarshal.car_wars.design.stat_line.lexicon import Lexicon, Term, get_lexicon, split_terms
from rallymarshal.car_wars.design.stat_line.phrases import PhraseReader
from rallymarshal.car_wars.design.stat_line.sections import split_sections
from rallymarshal.car_wars.design.stats import compute_stats, compute_totals
from rallymarshal.car_wars.design.validation import format_number
from rallymarshal.car_wars.vehicles import Effect, Location, VehicleKind
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.text import MAX_TEXT_LENGTH

_REWRITES = (
    (
        re.compile(r"\b([\w-]+\.?(?: heavy| hvy\.?)?) (rev(?:ersed?|\.)?) (?=trike)", re.I),
        r"\2 \1 ",
    ),
    (re.compile(r"\bm ?/ ?p\b", re.I), "metal/plastic"),
    (re.compile(r"\bp ?/ ?m\b", re.I), "plastic/metal"),
    (
        re.compile(
            r"\bsidecar ?[:,(–—-]+ ?(light|lt\.?|heavy|hvy\.?)"
            r"(?= ?[,;)]| sidecar| body)(?: sidecar)?",
            re.I,
        ),
        r"\1 sidecar",
    ),
    (re.compile(r"(?<=[,;.] )(driver|cyclist|gunner|passenger)['’]s\b", re.I), r"\1 has"),
    (re.compile(r"\b(?:room|space) for [^,;.()]{1,60}", re.I), ""),
    # The sum of the armor, before its faces.
    (
        re.compile(
            r"\b\d{2,3} (?:pts\.?|points) (?=(?:(?!component)[\w/-]+ ){0,3}armou?r ?[:(])(?:of )?",
            re.I,
        ),
        "",
    ),
    (re.compile(r"\b(?:a )?pair of\b", re.I), "2"),
    (re.compile(r"\bno (?:armou?r|weapons|accessories)\b|\bunarm(?:ed|ou?red)\b", re.I), ""),
)


class ParsedStatLine(Struct, frozen=True):
    name: str
    design: VehicleDesign | None
    """None if the line names no body of the catalog. It may lack a plant or tires."""
    stated: StatedFigures
    stated_sidecar: StatedFigures | None
    unmatched: tuple[str, ...]
    """Each run of words that matched no part."""
    notes: tuple[str, ...]
    """What was assumed or ignored, as sentences."""
    kind: VehicleKind | None
    draft: VehicleDesign
    """What the line states, on a placeholder body if it names none. For a manual vehicle."""
    weapons: tuple[tuple[str, Location | None], ...]
    """Each weapon's catalog id, or name if it is unlisted, and its stated location."""
    wheel_count: int | None
    tire_dps: dict[str, int]
    """As stated, by wheel."""

    @property
    def is_complete(self) -> bool:
        """Whether design has the plant and tires that a record sheet needs."""
        return bool(self.design and self.design.plant_id and self.design.tires)


def parse_stat_line(catalog: Catalog, text: str) -> ParsedStatLine:
    """Parse one vehicle's text. Raise ValidationError only if it is over a size limit."""
    if len(text) > MAX_TEXT_LENGTH:
        raise ValidationError(f"A stat line can have at most {MAX_TEXT_LENGTH:,} characters.")
    lexicon, notes = get_lexicon(catalog), list[str]()
    sections = split_sections(lexicon, text)
    stated = parse_figures(sections.vehicle, notes.append)
    stated_sidecar = parse_figures(sections.sidecar, notes.append) if sections.sidecar else None
    if stated_sidecar and stated.hc is None and stated.top_speed is None:
        stated = replace(stated_sidecar, cost=stated.cost, weight=stated.weight)
    frame, main_text = _read_frame(catalog, lexicon, sections.vehicle, notes.append, False)
    units = [(frame, main_text)]
    design = replace(frame.design, name=sections.name)
    if frame.sidecar_body_id:
        design = editing.add_sidecar(catalog, design, frame.sidecar_body_id)
    assembler = Assembler(catalog, design, notes.append)
    assembler.install_phrases(PhraseReader(catalog, frame.terms))
    if sections.sidecar:
        units.append(_read_frame(catalog, lexicon, sections.sidecar, notes.append, True))
        _install_sidecar(assembler, units[-1][0])
    assembler.install_links()
    if sections.prose:
        notes.append(f"The text after the stat line is ignored: “{sections.prose[:60]}”")
    resolved = canonicalize_design(catalog, assembler.design) if frame.has_body else None
    return ParsedStatLine(
        name=sections.name,
        design=resolved and _select_reading(catalog, resolved, stated, stated_sidecar),
        stated=stated,
        stated_sidecar=stated_sidecar,
        unmatched=tuple(w for unit, source in units for w in _list_unmatched(unit.terms, source)),
        notes=tuple(dict.fromkeys(notes)),
        kind=VehicleKind(frame.kind) if frame.kind and frame.kind is not BodyKind.SIDECAR else None,
        draft=assembler.design,
        weapons=tuple(assembler.weapons),
        wheel_count=frame.wheel_count,
        tire_dps=frame.tire_dps,
    )


def list_differences(catalog: Catalog, line: ParsedStatLine) -> list[tuple[str, float, float]]:
    """Return the label, stated value and computed value of each figure that differs."""
    if line.design is None:
        return []
    stats, stated = compute_stats(catalog, line.design), line.stated
    figures: list[tuple[str, float | None, float]] = [
        ("cost", stated.cost, stats.totals.cost),
        ("weight", stated.weight, stats.totals.weight),
        ("acceleration", stated.acceleration, stats.acceleration),
        ("top speed", stated.top_speed, stats.top_speed),
        ("HC", stated.hc, stats.hc),
        ("HC above 60 mph", stated.hc_fast, stats.hc_fast),
        ("off-road HC", stated.hc_off_road, stats.hc_off_road),
    ]
    if line.stated_sidecar and stats.sidecar_totals:
        figures.append(("sidecar cost", line.stated_sidecar.cost, stats.sidecar_totals.cost))
        figures.append(("sidecar weight", line.stated_sidecar.weight, stats.sidecar_totals.weight))
    return [(label, a, b) for label, a, b in figures if a is not None and abs(a - b) > 0.5]


def format_differences(catalog: Catalog, line: ParsedStatLine) -> list[str]:
    return [
        f"The stated {label} is {format_number(stated)}, and its parts give {format_number(value)}."
        for label, stated, value in list_differences(catalog, line)
    ]


def _read_frame(
    catalog: Catalog, lexicon: Lexicon, text: str, add_note: NoteCallback, is_sidecar: bool
) -> tuple[FrameReader, str]:
    """Return the finished reader, and the text that its terms index."""
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text, armor_runs = extract_armor(remove_figures(text))
    frame = FrameReader(catalog, split_terms(lexicon, text), add_note)
    frame.read_frame(armor_runs, is_sidecar)
    return frame, text


def _install_sidecar(assembler: Assembler, frame: FrameReader) -> None:
    catalog, named = assembler.catalog, assembler.design.sidecar
    if not (frame.has_body or named):
        for term in frame.terms:
            term.is_matched = term.keyword in (",", ".", "armor values")
        return
    body_id = named.body_id if named and not frame.has_body else frame.design.body_id
    design = replace(assembler.design, sidecar=replace(frame.design, body_id=body_id))
    assembler.design = (
        design if frame.design.tires else editing.add_sidecar(catalog, design, body_id)
    )
    assembler.install_phrases(PhraseReader(catalog, frame.terms), is_in_sidecar=True)


def _list_unmatched(terms: list[Term], text: str) -> list[str]:
    runs = (
        list(run) for is_matched, run in groupby(terms, lambda t: t.is_matched) if not is_matched
    )
    return [text[run[0].start : run[-1].end] for run in runs]


def _select_reading(
    catalog: Catalog,
    unit: VehicleDesign,
    stated: StatedFigures,
    stated_sidecar: StatedFigures | None,
) -> VehicleDesign:
    """Weigh the gear, or give the spoiler and airdam the armor's type, if the totals need it."""
    if unit.sidecar and stated_sidecar:
        unit = replace(unit, sidecar=_select_reading(catalog, unit.sidecar, stated_sidecar, None))
    typed, type_id = unit, get_main_armor_type_id(unit)
    for part in find_parts(catalog, unit, Effect.SPOILER, Effect.AIRDAM):
        if type_id != "plastic" and not part.armor_type_id:
            typed = editing.replace_part(typed, replace(part, armor_type_id=type_id))
    best, fewest_misses = unit, 3.0
    for base, gear_has_weight in product([unit] if typed is unit else [unit, typed], (False, True)):
        reading = replace(base, gear_has_weight=gear_has_weight)
        totals = compute_totals(catalog, reading)
        pairs = (stated.cost, totals.cost), (stated.weight, totals.weight)
        # Other designers round each part up, so a near miss counts for less than a far one.
        errors = [abs(value - computed) for value, computed in pairs if value is not None]
        if (
            misses := sum(1 if error > 3 else 0.1 * (error > 0.5) for error in errors)
        ) < fewest_misses:
            best, fewest_misses = reading, misses
        if not misses:
            break
    return best
