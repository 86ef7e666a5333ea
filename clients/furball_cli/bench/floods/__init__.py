"""`furball bench fairness`: one client's floods, and the bystander whose orders are timed beside them."""
