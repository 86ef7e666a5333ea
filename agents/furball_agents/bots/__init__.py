"""Bots: pilots that run as separate processes and talk to Furball in lines of JSON.

`entrant` finds a bot's command and files, and `build` builds it. `process` runs it, `session` talks to it,
and `pool` keeps it alive between games. `referee` plays games under a tournament's limits, and `pilot` lets
a bot fly anywhere else. `sandbox` confines it, with `bubblewrap` and `toolchains`.
"""
