"""A stage's prestige and skill point awards. The referee can override each amount."""

from collections import Counter

from rallymarshal.core import ledger
from rallymarshal.core.answer_types import IntegerAnswer
from rallymarshal.core.explanations import Explanation
from rallymarshal.core.ids import CharacterId
from rallymarshal.core.ledger import Account
from rallymarshal.core.rule_context import Audience, RuleContext
from rallymarshal.core.standings import compute_positions
from rallymarshal.games.death_rally.rules import answer_keys, skills
from rallymarshal.games.death_rally.rules.accounts import get_kills_account, get_skill_account
from rallymarshal.games.death_rally.rules.result import (
    Award,
    Encounter,
    Escape,
    Fate,
    FightState,
    Kill,
    KillMethod,
    Outcome,
    StageResult,
)
from rallymarshal.games.death_rally.rules.setup import Car, RallyStageInput
from rallymarshal.games.death_rally.rules.tables import Rules

_AMOUNT_TYPE = IntegerAnswer(-1000, 1000)


class AwardCollector:
    def __init__(
        self, stage_input: RallyStageInput, result: StageResult, context: RuleContext
    ) -> None:
        self.stage_input, self.result, self.context = stage_input, result, context
        self.rules = stage_input.rules
        self.awards: list[Award] = []
        self._kill_counts: Counter[CharacterId] = Counter()

    def add_award(
        self,
        account: Account,
        amount: int,
        rule_path: str,
        text: str,
        *key: object,
        car: int,
        encounter: Encounter | None = None,
    ) -> None:
        """Add an overridable award. An `amount` of 0 gets a question too, so it can be raised."""
        audience = encounter.audience if encounter else Audience.PLAYERS
        full_key = answer_keys.get_award_key(account.id, *key)
        account_label = account.detail or account.kind
        name = self.stage_input.setup.people[CharacterId(account.id)].name
        prompt = f"{name}: {text} ({account_label})"
        final_amount = self.context.get_overridable_value(
            full_key, _AMOUNT_TYPE, prompt, amount, entrant=car, audience=audience
        )
        if final_amount or encounter:
            note = self.context.notes.get(full_key)
            override_explanation = Explanation(f"{text}: {note}" if note else text)
            explanation = (
                self.rules.build_explanation(rule_path, text)
                if final_amount == amount
                else override_explanation
            )
            is_secret = encounter is not None and encounter.row.secret and not encounter.revealed
            self.awards.append(
                Award(
                    full_key,
                    account,
                    final_amount,
                    explanation,
                    car if encounter else None,
                    is_secret,
                )
            )

    def list_survivors(self, car: Car) -> list[CharacterId]:
        return [
            character_id
            for character_id in car.crew
            if not self.result.fates.get(character_id, Fate.UNHURT).is_fatal
        ]

    def add_fight_awards(self, card: FightState, car: Car) -> None:
        for character_id in self.list_survivors(car):
            self._add_fight_prestige(card, car, character_id)
            self._add_fight_skill_points(card, car, character_id)

    def add_death_awards(self, car: Car) -> None:
        for character_id in car.crew:
            fate = self.result.fates.get(character_id, Fate.UNHURT)
            if fate.is_fatal:
                loss = self.rules.prestige.deaths.get_prestige(fate.value)
                self.add_award(
                    ledger.get_prestige_account(character_id),
                    loss,
                    "prestige",
                    "Died",
                    "death",
                    car=car.id,
                )

    def add_leader_awards(self, car: Car) -> None:
        if car.driver is not None and car.driver in self.list_survivors(car):
            award, text = self.rules.leader, f"Leads after stage {self.result.number}"
            skill_account = get_skill_account(
                car.driver, skills.get_driving_skill(car.kind, car.is_reversed)
            )
            self.add_award(
                ledger.get_prestige_account(car.driver),
                award.prestige,
                "leader",
                text,
                "lead",
                car=car.id,
            )
            self.add_award(skill_account, award.skill, "leader", text, "lead", "skill", car=car.id)

    def add_jersey_award(self, car: Car) -> None:
        account, amount = ledger.get_prestige_account(car.driver or 0), self.rules.jersey.prestige
        self.add_award(account, amount, "jersey", "Yellow Jersey", "jersey", car=car.id)

    def add_encounter_awards(self, car: Car, encounter: Encounter) -> None:
        setup = self.stage_input.setup
        groups = {
            "driver": car.crew[:1],
            "crew": car.crew,
            "team": [member for member, person in setup.people.items() if person.team == car.team],
        }
        for index, effect in enumerate(encounter.effects):
            counts = encounter.tallies.get(effect.tally) or dict.fromkeys(groups[effect.to], 1)
            text = (
                f"{encounter.row.name}: {effect.tally.lower()}"
                if effect.tally
                else encounter.row.name
            )
            for character_id, multiplier in counts.items() if effect.gives != "cash" else ():
                if multiplier and not self.result.fates.get(character_id, Fate.UNHURT).is_fatal:
                    skill = get_skill_account(
                        character_id,
                        effect.skill or skills.get_driving_skill(car.kind, car.is_reversed),
                    )
                    account = (
                        skill
                        if effect.gives == "skill"
                        else ledger.get_prestige_account(character_id)
                    )
                    key, amount = ("met", car.id, index), effect.amount * multiplier
                    self.add_award(
                        account, amount, "encounters", text, *key, car=car.id, encounter=encounter
                    )

    def _add_fight_prestige(self, card: FightState, car: Car, character_id: CharacterId) -> None:
        table, outcome = self.rules.prestige, card.outcomes[car.id]
        is_injured = self.result.fates.get(character_id) is Fate.INJURED
        entries = {"fight": (table.fight, "Entered a fight")}
        for index, kill in enumerate(outcome.kills):
            entries[f"kill/{kill.victim or f'enemy{index}'}"] = self._compute_kill_prestige(kill)
        previous_kills = (
            self.stage_input.balances.get(get_kills_account(character_id), 0)
            + self._kill_counts[character_id]
        )
        self._kill_counts[character_id] += len(outcome.kills)
        for ace in table.aces:
            if previous_kills < ace.threshold <= previous_kills + len(outcome.kills):
                entries[f"ace/{ace.threshold}"] = ace.prestige, f"Reached {ace.threshold} kills"
        if outcome.wrecked:
            loss = "Surrendered" if outcome.surrendered else "Wrecked"
            entries["wreck"] = (
                (table.wrecked_injured, f"{loss} and injured")
                if is_injured
                else (table.wrecked, loss)
            )
        elif car.id in card.encounters and _is_captured(self.result.encounters[car.id]):
            entries["wreck"] = table.wrecked_injured if is_injured else table.wrecked, "Surrendered"
        if outcome.abandoned:
            entries["fled"] = table.abandoned, "Abandoned a working vehicle"
        elif outcome.got_away is Escape.ARMED:
            entries["fled"] = table.got_away, "Got away with working weapons"
        feats = outcome.feats.get(character_id)
        if feats and feats.hand_weapons:
            entries["hand"] = table.hand_weapons, "Attacked on foot"
        if feats and feats.votes:
            entries["vote"] = min(feats.votes, table.max_votes), "The table's vote"
        for key, (amount, text) in entries.items():
            self.add_award(
                ledger.get_prestige_account(character_id),
                amount,
                "prestige",
                text,
                card.fight.id,
                key,
                car=car.id,
            )
        if outcome.kills:
            kill_count, fight = len(outcome.kills), card.fight.id
            self.add_award(
                get_kills_account(character_id),
                kill_count,
                "prestige",
                "Kills",
                fight,
                "kills",
                car=car.id,
            )

    def _compute_kill_prestige(self, kill: Kill) -> tuple[int, str]:
        table = self.rules.prestige
        if kill.victim is None:
            return table.kill, "Killed an enemy vehicle"
        crew = self.stage_input.setup.cars[kill.victim].crew
        victim_prestige = max(
            (self.stage_input.balances.get(ledger.get_prestige_account(s), 0) for s in crew),
            default=0,
        )
        bonus = max(
            (row.prestige for row in table.famous_victims if victim_prestige >= row.threshold),
            default=0,
        )
        name = self.stage_input.entrants[kill.victim].name
        return table.kill + bonus, f"Killed {name}" + (
            f", of prestige {victim_prestige}" if bonus else ""
        )

    def _add_fight_skill_points(
        self, card: FightState, car: Car, character_id: CharacterId
    ) -> None:
        table, outcome = self.rules.skill_points, card.outcomes[car.id]
        feats, default_gunner = outcome.feats.get(character_id), car.crew[-1]
        own_kills = Counter(
            k.method for k in outcome.kills if (k.shooter_id or default_gunner) == character_id
        )
        is_armed = (
            character_id == default_gunner if feats is None or feats.armed is None else feats.armed
        )
        entries = {}
        if character_id == car.driver:
            kill_count = sum(kill.method is not KillMethod.ON_FOOT for kill in outcome.kills)
            points = table.driving + table.driving_kill * kill_count
            entries[skills.get_driving_skill(car.kind, car.is_reversed)] = (
                points,
                "Drove in a fight",
            )
        if is_armed or own_kills[KillMethod.VEHICLE]:
            entries[skills.GUNNER] = (
                table.gunnery + table.gunnery_kill * own_kills[KillMethod.VEHICLE],
                "Manned a weapon",
            )
        on_foot_points = table.on_foot_kill * own_kills[KillMethod.ON_FOOT]
        on_foot_points += table.on_foot_pedestrian * feats.pedestrian_count if feats else 0
        if on_foot_points:
            entries[skills.HANDGUNNER] = on_foot_points, "Fought on foot"
        if feats and feats.first_aid:
            entries[skills.PARAMEDIC] = table.paramedic * feats.first_aid, "Gave first aid"
        for skill, (points, text) in entries.items():
            account = get_skill_account(character_id, skill)
            self.add_award(account, points, "skill_points", text, card.fight.id, skill, car=car.id)


def compute_stage_awards(
    stage_input: RallyStageInput, result: StageResult, context: RuleContext
) -> tuple[Award, ...]:
    collector, cars = AwardCollector(stage_input, result, context), stage_input.setup.cars
    wrecked: set[int] = set()
    for card in result.fights:
        for car, outcome in card.outcomes.items():
            if car not in wrecked and not _is_fight_declined(result, card):
                collector.add_fight_awards(card, cars[car])
            if outcome.wrecked:
                wrecked.add(car)
    for car in result.starts:
        collector.add_death_awards(cars[car])
        if result.positions.get(car) == 1:
            collector.add_leader_awards(cars[car])
    for car in result.jersey:
        collector.add_jersey_award(cars[car])
    for car, encounter in result.encounters.items():
        collector.add_encounter_awards(cars[car], encounter)
    return tuple(collector.awards)


def _is_captured(encounter: Encounter) -> bool:
    return encounter.ending is not None and encounter.ending.captures


def _is_fight_declined(result: StageResult, card: FightState) -> bool:
    """Return whether the only car turned back from its encounter, with no combat recorded."""
    if not card.is_encounter_alone or card.restarts or len(card.fight.cars) > 1:
        return False
    (car,) = card.fight.cars
    ending = result.encounters[car].ending
    turned_back = ending is not None and ending.stops and not ending.captures
    unharmed = result.fates.keys().isdisjoint(result.crews[car])
    return turned_back and unharmed and card.outcomes[car] == Outcome()


def find_jersey_wearers(stage_input: RallyStageInput, result: StageResult) -> tuple[int, ...]:
    """Return each leader (or stage winner, by switch) whose driver is alive, ties included."""
    if not stage_input.setup.event.jersey:
        return ()
    ranking = result.positions
    if stage_input.rules.switches.jersey_for_stage_winner:
        finishers = (car for car in ranking if car not in result.unfinished)
        ranking = compute_positions(
            {car: result.totals[car] - result.starts[car] for car in finishers}
        )
    drivers = {
        car: stage_input.setup.cars[car].driver
        for car, position in ranking.items()
        if position == 1
    }
    return tuple(
        car
        for car, driver in drivers.items()
        if driver is not None and not result.fates.get(driver, Fate.UNHURT).is_fatal
    )


def get_ace_rank(rules: Rules, kills: int) -> str:
    milestone_count = sum(kills >= ace.threshold for ace in rules.prestige.aces)
    return ("", "ace", "double ace")[min(milestone_count, 2)]
