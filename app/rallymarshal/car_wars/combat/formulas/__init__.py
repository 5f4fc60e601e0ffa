"""The arithmetic of combat: functions of the rules and plain values, with no state or dice."""
