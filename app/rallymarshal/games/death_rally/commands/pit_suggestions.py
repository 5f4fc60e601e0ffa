"""Suggests the pit jobs that a vehicle needs, and the spares that a job can use."""

from rallymarshal.car_wars.vehicles import AERODYNAMIC_EFFECTS, POWER_PLANT
from rallymarshal.core.ids import TeamId, VehicleId
from rallymarshal.games.death_rally.commands import (
    garage,
    stock,
)
from rallymarshal.games.death_rally.commands.garage import ComponentState, ComponentType
from rallymarshal.games.death_rally.commands.pit_jobs import JobType, PitJob
from rallymarshal.games.death_rally.commands.transactions import (
    get_rally_rules,
)
from rallymarshal.games.death_rally.rules.repairs import (
    AMMUNITION,
    BODY_ARMOR,
    TIRE,
    get_part_jobs,
)
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Spare, Vehicle


def list_suggested_jobs(db: Database, vehicle_id: VehicleId) -> list[tuple[PitJob, ComponentState]]:
    """Return the default job for each damaged or depleted component, tires first."""
    suggestions = []
    for component in garage.get_components(db, vehicle_id).values():
        if component.loss:
            difficulties = get_part_jobs(get_rally_rules(db), component.part)
            task = {
                ComponentType.ARMOR: JobType.REPAIR,
                ComponentType.TIRE: JobType.TIRES,
                ComponentType.SHOTS: JobType.RELOAD,
            }.get(
                component.component_type,
                JobType.JURY_RIG if component.is_destroyed else JobType.REPAIR,
            )
            is_lost = component.part.effect in AERODYNAMIC_EFFECTS
            if (
                is_lost
                or component.is_jury_rigged
                or (task is JobType.REPAIR and not difficulties.repair)
            ):
                task = JobType.REMOVE
            spare = (
                _find_undamaged_spare(db, vehicle_id, component) if task is JobType.TIRES else ""
            )
            suggestions.append((PitJob(task, vehicle_id, component.name, spare), component))
    return sorted(suggestions, key=lambda pair: pair[0].task is not JobType.TIRES)


def get_replacement_job(job: PitJob) -> PitJob | None:
    """Return the alternative to a suggested job that can't restore its part to full DP."""
    is_beyond_repair = job.task in (JobType.JURY_RIG, JobType.REMOVE)
    return PitJob(JobType.REPLACE, job.vehicle_id, job.item) if is_beyond_repair else None


def find_worst_tire_job(db: Database, vehicle_id: VehicleId) -> PitJob:
    tire_jobs = [
        pair for pair in list_suggested_jobs(db, vehicle_id) if pair[0].task is JobType.TIRES
    ]
    return min(tire_jobs, key=lambda pair: pair[1].remaining or 0)[0]


def find_plant_job(db: Database, vehicle_id: VehicleId) -> PitJob:
    """Return the default job for the damaged power plant of vehicle_id."""
    suggestions = list_suggested_jobs(db, vehicle_id)
    return next(job for job, component in suggestions if component.part.category == POWER_PLANT)


def list_usable_spares(db: Database, team_id: TeamId, task: JobType) -> list[Spare]:
    """Return the spares that `task` can fit, least damaged first."""
    task_by_category = {TIRE: JobType.TIRES, AMMUNITION: JobType.RELOAD}
    return [
        spare
        for spare in stock.list_spares(db, team_id)
        if task_by_category.get(spare.part.category, JobType.INSTALL) is task
        and spare.part.category != BODY_ARMOR
    ]


def _find_undamaged_spare(db: Database, vehicle_id: VehicleId, component: ComponentState) -> str:
    spares = stock.list_spares(db, db.get_row(Vehicle, vehicle_id).team_id)
    return next(
        (spare.name for spare in spares if spare.part == component.part and not spare.hits), ""
    )
