"""Hazard and mine damage to cars with damage tracking. All of it is private."""

import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.car_wars.damage import crashes
from rallymarshal.car_wars.damage.layout import Layout
from rallymarshal.car_wars.damage.resolver import Attack, DamageResolver, DamageType
from rallymarshal.car_wars.roller import ContextRoller
from rallymarshal.car_wars.vehicles import (
    FACES,
    Armor,
    Design,
    Location,
    Part,
    VehicleKind,
    get_armor_part_name,
    get_metal_part_name,
    get_tire_part_name,
    list_wheels,
)
from rallymarshal.core.answer_types import (
    FacesAnswer,
    IntegerAnswer,
    RollAnswer,
    StructAnswer,
    TableRollAnswer,
)
from rallymarshal.core.dice import Dice
from rallymarshal.core.explanations import Explanation, Term
from rallymarshal.core.ids import CharacterId
from rallymarshal.core.rule_context import CLOSE, AnswerRequiredError, RuleContext
from rallymarshal.core.text import format_count, join_names
from rallymarshal.games.death_rally.rules import answer_keys, vehicle_state
from rallymarshal.games.death_rally.rules.accounts import (
    get_damage_account,
    get_unplaced_account,
    get_wounds_account,
)
from rallymarshal.games.death_rally.rules.result import Damage, Hit
from rallymarshal.games.death_rally.rules.road_tables import HazardRow
from rallymarshal.games.death_rally.rules.setup import Car, RallyStageInput

_MAX_FIRE_TURNS = 100
_POINTS_TYPE = IntegerAnswer(0, 10_000)
_TURNS_TYPE = IntegerAnswer(0, _MAX_FIRE_TURNS)
_FACES_BY_PART = {get_armor_part_name(face): face for face in FACES}
_EXPLODES_ON = 1
_SUIT_IGNORES_FIRE_ON = 3
_VOLATILE_NAME_PATTERN = re.compile(
    r"flam(e|ing)|rocket|missile|anti-?tank|\b(ATG?|(L|HD)?FT|H?FOJ|FCE|RL|MML|VFRP|MFR|[HML]R)s?\b",
    re.IGNORECASE,
)


class Impact(Struct, frozen=True):
    """The hazard that caused the damage. `mph` is 0 unless it is a ram or a rollover."""

    row: HazardRow
    mph: int = 0
    off_road: bool = False


_IMPACT_TYPE = StructAnswer(Impact, lambda impact: impact.row.name)


class DamageTracker:
    """Resolves one tracked car's damage from a hazard or a mine, and posts it."""

    def __init__(
        self,
        stage_input: RallyStageInput,
        car: Car,
        context: RuleContext,
        previous_hits: Sequence[Hit] = (),
        *,
        is_secret: bool = False,
    ) -> None:
        assert car.design is not None
        self.rules, self.car, self.context = stage_input.rules, car, context
        self.name, self.is_legacy = stage_input.entrants[car.id].name, stage_input.setup.is_legacy
        self.design = design = _merge_metal_armor(car.design) if self.is_legacy else car.design
        self.wheels = list_wheels(car.kind, design)
        crew = {vehicle_state.DRIVER: car.driver, vehicle_state.GUNNER: car.gunner}
        self.occupants = vehicle_state.build_occupants(
            self.rules, design, {} if self.is_legacy else crew, car.suits, stage_input.balances
        )
        self.layout = Layout(car.kind, design, list(self.occupants.values()))
        self.losses = vehicle_state.compute_losses(car.vehicle, design, stage_input.balances)
        for hit in previous_hits:
            if hit.remaining_dp is not None and hit.part in self.layout.max_dp:
                self.losses[hit.part] = self.layout.max_dp[hit.part] - hit.remaining_dp
        self.hits: list[Hit] = []
        self.notes: list[str] = []
        self.killed: list[CharacterId] = []
        self.suit_hits: Counter[CharacterId] = Counter()
        self.has_exploded = False
        self._roller = ContextRoller(
            context, entrant=car.id, is_direct=True, reveals_secret=is_secret
        )

    def build_damage(self) -> Damage:
        return Damage(
            tuple(self.hits),
            tuple(self.notes),
            killed=tuple(dict.fromkeys(self.killed)),
            suit_hits=dict(self.suit_hits),
        )

    def get_remaining_dp(self, part: str) -> int | None:
        """Return None if the DP of `part` is not known. Such a part absorbs any amount."""
        face = _FACES_BY_PART.get(part)
        if face and face not in vehicle_state.list_faces(self.car.kind, self.design):
            return 0
        return self.layout.get_remaining_dp(self.losses, part)

    def is_crew_unconscious(self) -> bool:
        limit = self.rules.wounds.dead - self.rules.wounds.knocked_out
        return bool(self.occupants) and all(
            (self.get_remaining_dp(occupant.name) or 0) <= limit
            for occupant in self.occupants.values()
        )

    def apply_damage(
        self,
        part: str,
        cause: str,
        rule_path: str,
        text: str,
        terms: Sequence[Term],
        attacks: Sequence[Attack] = (),
    ) -> None:
        """Apply the overridable sum of `terms` to `part`. `rule_path` names the source table.

        `attacks` have the same sum, and pass through the layers at `part`, a face or an occupant.
        With none, only `part` is damaged.
        """
        explanation = self.rules.build_explanation(rule_path, text, *terms)
        key = answer_keys.get_damage_key(self.car.id, cause, part)
        amount = self.context.get_overridable_value(
            key,
            _POINTS_TYPE,
            f"{text}: {part} of {self.name}",
            explanation.total,
            entrant=self.car.id,
            is_direct=True,
        )
        if amount != explanation.total:
            explanation = Explanation(
                text, terms=(Term(amount, self.context.notes.get(key, "by the referee")),)
            )
            attacks = [replace(attack, amount=amount) for attack in attacks[:1]]
        face, unplaced = _FACES_BY_PART.get(part), 0
        has_metal = bool(attacks and face and self.get_remaining_dp(get_metal_part_name(face)))
        losses = Counter(dict.fromkeys([get_metal_part_name(face or "")] * has_metal + [part], 0))
        for index, attack in enumerate(attacks or [Attack(amount)]):
            dice_key = answer_keys.get_damage_key(self.car.id, "dice", cause, part, index + 1)
            resolver = DamageResolver(self.layout, self.losses, self._roller, dice_key)
            if not attacks:
                resolver.hit_item(part, amount)
            elif face:
                resolver.hit_face(Location(face), attack)
            else:
                resolver.hit_occupant(part, attack)
            self.losses.update(resolver.report.losses)
            losses.update(resolver.report.losses)
            unplaced += resolver.report.unplaced
        label = "more than it had left" if len(losses) == 1 else "not taken by this layer"
        for name, loss in losses.items():
            remainder = [Term(loss - amount, label)] * (loss != amount)
            reason = replace(explanation, terms=(*explanation.terms, *remainder))
            penetrating = unplaced if name == part else 0
            self._record_hit(Hit(key, name, loss, self.get_remaining_dp(name), penetrating, reason))
        if not self.is_legacy:
            self._detach_parts([name for name, loss in losses.items() if loss], text)
        if face and unplaced:
            self._add_warning(f"{unplaced} damage gets through the {part}, for you to place")
            if not self.is_legacy:
                account = get_unplaced_account(
                    self.car.vehicle, face, is_collision=attacks[0].is_shared
                )
                self.context.add_posting(account, unplaced, Explanation(text), is_irreversible=True)

    def _detach_parts(self, damaged_names: Sequence[str], text: str) -> None:
        for part in self.layout.list_detached_parts(self.losses, damaged_names):
            self.losses[part.name] = 1
            account = get_damage_account(self.car.vehicle, part.name)
            self.context.add_posting(account, 1, Explanation(text), is_irreversible=True)
            self._add_note(f"the {part.name} is lost")

    def _record_hit(self, hit: Hit) -> None:
        self.hits.append(hit)
        if not hit.absorbed:
            return
        text = hit.explanation.text.lower()
        self.context.add_message(f"{self.name}: the {hit.part} takes {hit.absorbed} ({text})")
        account = get_damage_account(self.car.vehicle, hit.part)
        for character_id, occupant in self.occupants.items():
            if hit.part == occupant.armor_name:
                self.suit_hits[character_id] += hit.absorbed
                return
            if hit.part == occupant.name:
                if not hit.remaining_dp:  # A death is posted as a fate, which can be overridden.
                    self.killed.append(character_id)
                    self._add_note(f"the {occupant.name} is killed")
                    return
                account = get_wounds_account(character_id)
        self.context.add_posting(account, hit.absorbed, hit.explanation, is_irreversible=True)

    def _add_note(self, text: str) -> None:
        self.notes.append(text)
        self._add_warning(text)

    def _add_warning(self, text: str) -> None:
        self.context.notices.append(f"{self.name}: {text}.")
        self.context.add_message(f"{self.name}: {text}")

    def apply_impact(self, impact: Impact) -> None:
        """Apply the damage of `impact`. Raises AnswerRequiredError if a roll is missing."""
        row = impact.row
        wheels = self.wheels if row.every_tire else self._select_wheels(row.random_tires)
        parts = [
            *map(get_tire_part_name, wheels),
            *[get_armor_part_name(crashes.UNDERBODY)] * row.underbody,
        ]
        for part, face in zip(parts, self._require_die_faces("road", parts), strict=True):
            attacks = [Attack(face, DamageType.COLLISION)] * (part in _FACES_BY_PART)
            self.apply_damage(part, "road", "hazards", row.name, [Term(face, "rolled")], attacks)
        if row.rams_dp:
            self._apply_ram(impact)
        if row.rolls:
            self._apply_rollover(impact)
        if row.burns:
            self._apply_fire()

    def _require_roll(self, answer_type: RollAnswer, prompt: str, *key_parts: object) -> int:
        key = answer_keys.get_damage_key(self.car.id, "dice", *key_parts)
        return self.context.require_answer(
            key, answer_type, prompt, entrant=self.car.id, is_direct=True
        )

    def _require_die_faces(self, cause: str, parts: Sequence[str]) -> tuple[int, ...]:
        if not parts:
            return ()
        key = answer_keys.get_damage_key(self.car.id, "dice", cause, len(parts))
        labels = list(dict.fromkeys(parts))
        if len(tires := [part for part in labels if part.endswith("tire")]) > 2:
            labels = [f"{len(tires)} tires", *(part for part in labels if part not in tires)]
        prompt = f"Damage to {self.name}: {join_names(labels)}"
        return self.context.require_answer(
            key, FacesAnswer(Dice(len(parts))), prompt, entrant=self.car.id, is_direct=True
        )

    def _select_wheels(self, wheel_count: int) -> list[str]:
        selected: list[str] = []
        while len(selected) < min(wheel_count, len(self.wheels)):
            remaining = [wheel for wheel in self.wheels if wheel not in selected]
            prompt = f"Which {'other ' if selected else ''}tire of {self.name}?"
            roll = (
                self._require_roll(_create_wheel_roll(remaining), prompt, "tire", len(selected) + 1)
                if remaining[1:]
                else 1
            )
            selected.append(remaining[roll - 1])
        return selected

    def _apply_ram(self, impact: Impact) -> None:
        dice_count, modifier = crashes.compute_ram_dice(self.rules.ram, impact.mph)
        roll = self._require_roll(
            RollAnswer(Dice(dice_count)), f"Ram damage to {self.name}", "ram", dice_count
        )
        weight = self.car.weight
        thirds = crashes.compute_damage_modifier(self.rules.ram, weight) if weight else 3
        if not weight:
            self._add_note("its weight isn't known, so its damage modifier is taken as 1")
        base_damage = max(roll + modifier, 0)
        dealt_damage, recoil_damage, absorbed = crashes.compute_object_damage(
            self.rules.ram,
            base_damage,
            Fraction(thirds, 3),
            impact.row.rams_dp,
            has_ram_plate=self.design.ram_plate,
        )
        terms = (
            Term(roll, f"on {dice_count}d6"),
            Term(base_damage - roll, f"at {impact.mph} mph"),
            Term(dealt_damage - base_damage, "for its weight"),
            Term(recoil_damage - dealt_damage, f"beyond {impact.row.rams_dp} DP"),
            Term(absorbed - recoil_damage, "ram plate"),
        )
        attacks = [Attack(absorbed, DamageType.COLLISION)]
        self.apply_damage(
            get_armor_part_name("front"), "ram", "ram", impact.row.name, terms, attacks
        )

    def _apply_rollover(self, impact: Impact) -> None:
        landings = crashes.list_landing_faces(self.rules.rollover, impact.mph)
        modifier = self.rules.rollover.off_road if impact.off_road else 0
        terms: dict[str, list[Term]] = {}

        def add_landing_damage(cause: str, parts: Sequence[str]) -> None:
            for part, face in zip(parts, self._require_die_faces(cause, parts), strict=True):
                label = f"({face} rolled, off-road)" if modifier else "rolled"
                terms.setdefault(part, []).append(Term(max(face + modifier, 0), label))

        def is_tire_intact(tire: str) -> bool:
            absorbed = sum(term.amount for term in terms.get(tire, ()))
            return (dp := self.get_remaining_dp(tire)) is None or absorbed < dp

        add_landing_damage(
            "sides", [get_armor_part_name(face) for face in landings if face != crashes.UNDERBODY]
        )
        for number in range(1, landings.count(crashes.UNDERBODY) + 1):
            tires = [tire for tire in map(get_tire_part_name, self.wheels) if is_tire_intact(tire)]
            add_landing_damage(
                f"bottom/{number}", tires or [get_armor_part_name(crashes.UNDERBODY)]
            )
        text = f"Rolling ({format_count(len(landings), 'quarter roll')})"
        for part, part_terms in terms.items():
            attacks = [Attack(term.amount, DamageType.ROLL) for term in part_terms]
            self.apply_damage(
                part, "roll", "rollover", text, part_terms, attacks * (part in _FACES_BY_PART)
            )

    def _apply_fire(self) -> None:
        if not (turns := self._request_fire_turns()):
            return
        damage = self.rules.fire.damage
        term = Term(turns * damage, f"in {format_count(turns, 'turn')}")
        for part in dict.fromkeys(
            [
                *map(get_armor_part_name, vehicle_state.list_faces(self.car.kind, self.design)),
                *map(get_tire_part_name, self.wheels),
                *(part.name for part in self.design.parts if part.name in self.layout.max_dp),
            ]
        ):
            if self.get_remaining_dp(part) != 0:
                self.apply_damage(part, "fire", "fire", "Fire", [term])
        if self.is_legacy:
            self._add_note(f"the fire does {term.amount} damage to each occupant, for you to place")
        if self.has_exploded:
            self.killed += self.occupants
            self._add_note("it explodes, and everyone aboard dies")
            return
        for character_id, occupant in self.occupants.items():
            ignored = self._count_ignored_turns(character_id, turns) * damage
            terms = [term, *[Term(-ignored, "improved body armor")] * bool(ignored)]
            attack = Attack(term.amount - ignored)
            self.apply_damage(occupant.name, "fire", "fire", "Fire", terms, [attack])

    def _request_fire_turns(self) -> int:
        """Return the number of turns in which the fire does damage, and set `has_exploded`."""
        fire, turns = self.rules.fire, self.rules.fire.turns
        if put_out_on := fire.put_out_on.get(self.design.extinguisher):
            for turns in range(_MAX_FIRE_TURNS):
                roll_die = partial(self._roll_fire_die, turns + 1, put_out_on, "out")
                if crashes.resolve_fire_turn(fire, roll_die, put_out_on).is_extinguished:
                    break
        turns = self.context.require_answer(
            answer_keys.get_damage_key(self.car.id, "turns"),
            _TURNS_TYPE,
            f"Turns that {self.name} burns",
            default=turns,
            entrant=self.car.id,
            is_direct=True,
        )
        if not self.is_legacy and any(map(_is_volatile, self.design.parts)):
            for turn in range(1, turns + 1):
                roll_die = partial(self._roll_fire_die, turn, _EXPLODES_ON, "explodes")
                if crashes.resolve_fire_turn(fire, roll_die, 0, _EXPLODES_ON).is_explosion:
                    self.has_exploded = True
                    return turn
        return turns

    def _roll_fire_die(self, turn: int, max_roll: int, outcome: str, purpose: str) -> int:
        answer_type = TableRollAnswer(
            Dice(1), lambda roll: outcome if roll <= max_roll else "burns on"
        )
        prompt = f"{purpose.capitalize()} of {self.name}, turn {turn}"
        return self._require_roll(answer_type, prompt, purpose, turn)

    def _count_ignored_turns(self, character_id: CharacterId, turns: int) -> int:
        """Return the number of turns of fire that the character's improved body armor ignores."""
        occupant, suit = self.occupants[character_id], self.car.suits.get(character_id)
        if not (suit and suit.is_improved and self.get_remaining_dp(occupant.armor_name)):
            return 0
        faces = self._require_die_faces(f"fire/{occupant.name}", [occupant.armor_name] * turns)
        return sum(face <= _SUIT_IGNORES_FIRE_ON for face in faces)


def _is_volatile(part: Part) -> bool:
    """A manual vehicle's weapon has no `loads`, so it is classified by its name."""
    if part.loads or part.catalog_id:
        return any(load.stats.is_volatile for load in part.loads)
    return _VOLATILE_NAME_PATTERN.search(part.name) is not None


def _merge_metal_armor(design: Design) -> Design:
    return replace(design, armor={face: Armor(a.points) for face, a in design.armor.items()})


def _create_wheel_roll(wheels: Sequence[str]) -> TableRollAnswer:
    return TableRollAnswer(Dice(1, len(wheels)), lambda roll: wheels[roll - 1])


def _freeze_impact(
    car: int, name: str, cause: str, computed: Impact, context: RuleContext
) -> Impact:
    """Return the stored impact if there is one, otherwise `computed`.

    After damage dice are rolled, only a different `cause` changes it. After the stage closes, it is
    fixed.
    """
    is_closing, prompt = context.has_answer(CLOSE), f"What struck {name}"
    is_rolled = context.has_answer_with_prefix(
        answer_keys.get_damage_key(car, "dice", "")
    ) or context.has_answer_with_prefix(answer_keys.RESULT_PREFIX)
    impact = context.freeze_value(
        answer_keys.get_damage_key(car, "blow", cause),
        _IMPACT_TYPE,
        prompt,
        computed,
        has_occurred=is_rolled,
    )
    impact = context.freeze_value(
        answer_keys.get_damage_key(car, "blow"),
        _IMPACT_TYPE,
        prompt,
        impact,
        has_occurred=is_closing,
    )
    if impact.row != computed.row:
        context.conflicts.append(f"{name} keeps the damage of “{impact.row.name}”")
    elif impact != computed:
        context.conflicts.append(f"{name} keeps the damage of its crash at {impact.mph} mph")
    return impact


def request_damage(
    stage_input: RallyStageInput,
    car: Car,
    row: HazardRow,
    mph: float,
    context: RuleContext,
    *,
    cause: str,
    off_road: bool,
) -> Damage:
    """Resolve the damage of hazard `row`. The result's `done` is false while rolls are missing.

    `cause` identifies the hazard's source: its roll, or the total that the referee set.
    """
    tracker = DamageTracker(stage_input, car, context)
    speed = crashes.compute_crash_speed(mph) if row.rams_dp or row.rolls else 0
    impact = _freeze_impact(
        car.id, tracker.name, cause, Impact(row, speed, off_road and row.rolls), context
    )
    flat_before = vehicle_state.list_flat_wheels(tracker.design, tracker.losses)
    try:
        tracker.apply_impact(impact)
    except AnswerRequiredError:
        return replace(tracker.build_damage(), done=False)
    is_disabled = vehicle_state.is_disabled(car.kind, tracker.design, tracker.losses)
    stop_reason = "it has lost too many wheels" if is_disabled else ""
    if impact.row.rolls:
        face = crashes.list_landing_faces(stage_input.rules.rollover, impact.mph)[-1]
        if car.kind is VehicleKind.CYCLE:
            stop_reason = "a cycle is never drivable after a roll"
        elif face != crashes.UNDERBODY:
            stop_reason = f"it comes to rest on its {face}{'' if face == 'top' else ' side'}"
    is_crew_out = bool(tracker.hits) and tracker.is_crew_unconscious()
    if tracker.has_exploded:
        stop_reason = "it has exploded"
    elif is_crew_out and not stop_reason:
        stop_reason = "nobody aboard is conscious"
    return replace(
        tracker.build_damage(),
        tire_lost=vehicle_state.list_flat_wheels(tracker.design, tracker.losses) != flat_before,
        stop_reason=stop_reason,
        crashed=impact.row.ask or is_crew_out or tracker.has_exploded,
    )


def is_undrivable(stage_input: RallyStageInput, car: Car) -> bool:
    """Return whether wheel loss disables `car` at the start of the stage."""
    return car.design is not None and vehicle_state.is_disabled(
        car.kind,
        car.design,
        vehicle_state.compute_losses(car.vehicle, car.design, stage_input.balances),
    )
