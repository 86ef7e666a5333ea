"""Debriefs, grades and hints, from `champion`'s estimate of who will win. `furball.debrief` has the data."""

from furball_agents.debrief.grades import grade_order, hints
from furball_agents.debrief.job import DebriefJob, debrief_replay

__all__ = ["DebriefJob", "debrief_replay", "grade_order", "hints"]
