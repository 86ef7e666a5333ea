"""One match as a state machine: requests and the time go in, and `Effects` come out. It does no I/O."""
