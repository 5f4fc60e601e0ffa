"""The pure Car Wars combat engine.

Data: `setup` (static), `state` (the checkpoint), `actions`, `events`, `decisions` and `tables`.
Entry points: `engine` to play; `queries`, `aiming` and `reminders` for the referee's screen;
`public_view` for the players'; `summary` for the result; `tactics` for automatic play.
"""
