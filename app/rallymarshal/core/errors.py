"""Errors whose message is shown to the referee. Any other exception is a bug."""

import re


class UserError(Exception):
    """The base class. The command that raised it changed nothing."""


class ValidationError(UserError):
    """The input is invalid."""


class OverrideRequiredError(ValidationError):
    """The input violates a rule that the referee may override by giving a reason."""


class StorageError(UserError):
    """A disk or file operation failed, regardless of the input."""


class CorruptFileError(StorageError):
    """The path doesn't hold the campaign that was written to it. Recover from a backup."""


class WriteError(StorageError):
    """An intact campaign can't be saved at its path. Recover by copying it to another path."""


class FileMissingError(WriteError):
    """The file of an open campaign was removed or replaced."""


_MESSAGE_REPLACEMENTS = {
    r"^(.*) - at `(?:key` in `)?\$\.?(.*)`$": r"\2: \1",
    r"Expected": "it must be",
    r"`int( \| null)?`": "a whole number",
    r"`float( \| null)?`": "a number",
    r"`str( \| null)?`": "text",
    r"`bool`": "yes or no",
    r"`array`": "a list",
    r"`object`|Object": "a table",
    r"`null`": "nothing",
    r", got": ", not",
    r"of length >=": "with a length of at least",
    r"of length <=": "with a length of at most",
    r">=": "of at least",
    r"<=": "of at most",
    r"Invalid enum value": "there is no such choice as",
    r"`": "",
}


def format_validation_error(error: Exception) -> str:
    """Return the message of a msgspec error, reworded for a non-programmer."""
    text = str(error)
    for pattern, replacement in _MESSAGE_REPLACEMENTS.items():
        text = re.sub(pattern, replacement, text)
    return text
