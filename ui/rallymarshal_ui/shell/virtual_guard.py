"""PySide segfaults when an overridden `paint`, `data` or `sizeHint` raises.

This module wraps those overrides in every UI class, including classes that are imported later.
"""

import sys
from collections.abc import Callable
from functools import wraps
from inspect import isfunction

from PySide6.QtCore import QObject, QRectF, QSize, Qt

_FALLBACK_RESULTS: dict[str, object] = {
    **dict.fromkeys(("paint", "data", "headerData", "fetchMore", "accept", "reject")),
    **dict.fromkeys(("event", "eventFilter", "viewportEvent", "canFetchMore"), False),
    **dict.fromkeys(("rowCount", "columnCount", "heightForWidth"), 0),
    **dict.fromkeys(("sizeHint", "minimumSizeHint"), QSize(0, 0)),
    "boundingRect": QRectF(),
    "flags": Qt.ItemFlag.NoItemFlags,
}
"""By method name, the value returned after an exception. `…Event` handlers return None."""


def guard_virtual_methods() -> None:
    def init_subclass(qt_class: type[QObject], /, **options: object) -> None:
        super(QObject, qt_class).__init_subclass__(**options)  # Required by Generic bases.
        _guard_class(qt_class)

    QObject.__init_subclass__ = classmethod(init_subclass)  # type: ignore[assignment]
    pending_classes: list[type] = [QObject]
    while pending_classes:
        _guard_class(qt_class := pending_classes.pop())
        pending_classes += qt_class.__subclasses__()


def _guard_class(qt_class: type) -> None:
    if qt_class.__module__.startswith("rallymarshal_ui"):
        for name, method in list(vars(qt_class).items()):
            is_override = name in _FALLBACK_RESULTS or name.endswith("Event")
            if is_override and isfunction(method) and hasattr(super(qt_class, qt_class), name):
                setattr(qt_class, name, _wrap_method(method, _FALLBACK_RESULTS.get(name)))


def _wrap_method(method: Callable[..., object], fallback_result: object) -> Callable[..., object]:
    @wraps(method)
    def call_guarded(*args: object, **kwargs: object) -> object:
        try:  # `report_exceptions` would allocate a generator for each painted cell.
            return method(*args, **kwargs)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            return fallback_result

    return call_guarded
