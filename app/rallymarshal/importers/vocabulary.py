"""Loads the titles, status words and labels that the importers recognize."""

import tomllib

from rallymarshal.importers.table_reader import normalize_title
from rallymarshal_resources import ROOT

_WORDS = tomllib.loads((ROOT / "import-words.toml").read_text(encoding="utf-8"))


def get_pattern(section: str, *names: str) -> str:
    """Return a non-capturing group that matches any word of the named lists in section."""
    return f"(?:{'|'.join(words for name in names for words in _WORDS[section][name])})"


def build_aliases(section: str, table: str = "columns") -> dict[str, str]:
    """Return the keys of section's table by normalized title."""
    return {
        normalize_title(title): key
        for key, titles in _WORDS[section][table].items()
        for title in "|".join(titles).split("|")
    }
