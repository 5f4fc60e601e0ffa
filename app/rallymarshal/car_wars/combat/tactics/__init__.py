"""Automatic play: ordinary actions, proposed for each combatant that has a tactic.

A proposal reads its own combatant's sheet, but only the position, speed, type and visible damage of
any other. `engine` applies the proposals as play goes on, and `instructions` describes them.
"""
