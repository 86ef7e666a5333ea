"""What a server keeps on disk. docs/journal.md gives the format and the guarantees."""
