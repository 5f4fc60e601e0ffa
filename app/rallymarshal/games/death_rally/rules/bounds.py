"""Range-constrained integer types for rule table values."""

from typing import Annotated

from msgspec import Meta

from rallymarshal.core.limits import limit_input

MIN_HC, MAX_HC = -10, 20
MAX_SMALL_COUNT = 100

Positive = Annotated[int, Meta(ge=1, le=1_000_000_000)]
Amount = Annotated[int, Meta(ge=0, le=1_000_000_000)]
PositiveSmallCount = Annotated[int, Meta(ge=1, le=100)]

SmallCount = Annotated[Amount, limit_input(0, MAX_SMALL_COUNT)]
Quantity = Annotated[Amount, limit_input(0, 10_000)]
PositiveQuantity = Annotated[Positive, limit_input(1, 10_000)]
Modifier = Annotated[int, limit_input(-100, 100)]
PrestigePoints = Annotated[int, limit_input(-1000, 1000)]
