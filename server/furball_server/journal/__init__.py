"""What a server keeps on disk. docs/host/journal.md gives the format and the guarantees."""
