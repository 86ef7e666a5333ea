"""The processes that play a tournament's games, on this machine or on a Dask cluster."""
