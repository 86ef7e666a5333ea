"""Neural policies: their files, and flying them without torch."""
