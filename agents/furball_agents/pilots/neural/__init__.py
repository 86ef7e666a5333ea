"""Neural pilots: policy files, and running their networks without torch."""
