"""Rates a tournament's results, and shows them as a terminal table, JSON, CSV and a web page."""
