"""Writes a censored battle and its events straight to JSON or msgpack, in compiled code.

Every view, patch and event that leaves the rules is made here. Python's plain data is decoded from it.
"""
