"""The contests that `furball bench contest` runs, and what it checks in them."""
