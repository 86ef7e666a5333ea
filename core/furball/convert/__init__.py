"""Conversion between plain data (scenarios, orders, views, events) and the rules' records.

Start at `fields.py`, whose tables say which plain field is which record field.
"""
