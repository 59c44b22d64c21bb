"""Replaced by `exercises.stand_ins`."""

from labkit.checks.exercises import load_exercises, stand_ins

STAND_INS = stand_ins(load_exercises("lab"))
