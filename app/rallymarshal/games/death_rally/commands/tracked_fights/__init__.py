"""Fights that the combat engine tracks, each a nested event whose stages are its turns.

Commands: `start` and `play`. Queries: `queries`. `combatants` builds a joining combatant, and
`figures` completes a manual vehicle. Answer a turn's questions with `campaign.stages.commands`.
"""
