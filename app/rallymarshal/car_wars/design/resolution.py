"""Decides whether a parsed stat line gives a whole design, and describes how the two differ."""

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.design.stat_line.parser import ParsedStatLine, format_differences
from rallymarshal.core.errors import ValidationError


def require_design(catalog: Catalog, line: ParsedStatLine) -> VehicleDesign:
    """Return line's design, or raise ValidationError if a record sheet would lack something."""
    if line.design is None or line.kind is None:
        raise ValidationError("The stat line names no car, cycle or trike body.")
    if not line.is_complete:
        missing_part = "tires" if line.design.plant_id else "power plant"
        raise ValidationError(f"The stat line names no {missing_part}.")
    for name, _ in line.weapons:
        if name not in catalog.weapons and name not in catalog.accessories:
            raise ValidationError(f"The catalog has no “{name}”. Add it as a custom part.")
    return line.design


def list_discrepancies(catalog: Catalog, line: ParsedStatLine) -> list[str]:
    """Return a sentence for each stated figure that differs, and one for the unmatched words."""
    sentences = format_differences(catalog, line)
    if line.unmatched:
        sentences.append(f"No part matches {', '.join(f'“{words}”' for words in line.unmatched)}.")
    return sentences
