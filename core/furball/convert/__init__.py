"""Between plain data (scenarios, orders, views, events) and the rules core's records."""
