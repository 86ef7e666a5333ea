"""The compiled rules core: plain typed Python over one fixed-size record per battle.

Start at `turn.resolve_turn`. Nothing here checks bounds, so input is validated before it enters.
Set NUMBA_DISABLE_JIT=1 to run the same code in a debugger.
"""
