"""A Roller that returns prepared rolls, in order."""


class ScriptedRoller:
    def __init__(self, *rolls):
        self.rolls = list(rolls)

    def roll_total(self, key, dice, prompt):
        return self.rolls.pop(0) + dice.modifier

    def roll_faces(self, key, dice, prompt):
        return self.rolls.pop(0)

    def choose_index(self, key, labels, prompt):
        return list(labels).index(self.rolls.pop(0)) if len(labels) > 1 else 0
