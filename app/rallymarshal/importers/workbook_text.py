"""Compute the expanded length of a workbook's text from XML events, without expanding it."""

from collections import Counter


class TextCounter:
    """Counts ODS text once per repeated cell, and an XLSX shared string once per reference."""

    def __init__(self) -> None:
        self._inline_length = 0
        self._row_repeat_count = self._column_repeat_count = 1
        self._shared_lengths: list[int] = []
        self._reference_counts = Counter[str]()
        self._in_shared_string = self._in_shared_cell = False
        self._reference: str | None = None

    def start_element(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "c":
                self._in_shared_cell = attributes.get("t") == "s"
            case "v" if self._in_shared_cell:
                self._reference = ""
            case "si":
                self._in_shared_string = True
                self._shared_lengths.append(0)
            case "table-row":
                self._row_repeat_count = _parse_count(attributes, "table:number-rows-repeated")
            case "table-cell" | "covered-table-cell":
                self._column_repeat_count = _parse_count(
                    attributes, "table:number-columns-repeated"
                )
                for name, value in attributes.items():
                    if name.endswith(("value", "formula")):
                        self._add_length(len(value))
            case "s":
                self._add_length(_parse_count(attributes, "text:c"))
            case "p" | "tab" | "line-break":
                self._add_length(1)

    def end_element(self, tag: str) -> None:
        match tag.rpartition(":")[2]:
            case "v" if self._reference is not None:
                self._reference_counts[self._reference] += 1
                self._reference = None
            case "si":
                self._in_shared_string = False
            case "table-row":
                self._row_repeat_count = 1
            case "table-cell" | "covered-table-cell":
                self._column_repeat_count = 1

    def add_text(self, text: str) -> None:
        if self._reference is not None:
            self._reference += text
        elif self._in_shared_string:
            self._shared_lengths[-1] += len(text)
        else:
            self._add_length(len(text))

    def compute_total_length(self) -> int:
        """Return the character count. An invalid reference counts as the longest shared string."""
        lengths, max_length = self._shared_lengths, max(self._shared_lengths, default=0)
        total_length = self._inline_length
        for reference, count in self._reference_counts.items():
            is_valid = reference.isdecimal() and int(reference) < len(lengths)
            total_length += count * (lengths[int(reference)] if is_valid else max_length)
        return total_length

    def _add_length(self, length: int) -> None:
        self._inline_length += length * self._row_repeat_count * self._column_repeat_count


def _parse_count(attributes: dict[str, str], name: str) -> int:
    return max(int(attributes.get(name, 1)), 1)
