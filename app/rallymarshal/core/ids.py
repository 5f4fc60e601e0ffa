"""A distinct type for each kind of row id, so that one can't be passed for another."""

from typing import NewType

TeamId = NewType("TeamId", int)
CharacterId = NewType("CharacterId", int)
VehicleId = NewType("VehicleId", int)
EventId = NewType("EventId", int)
EntrantId = NewType("EntrantId", int)
StageId = NewType("StageId", int)
