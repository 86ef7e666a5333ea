"""Playing matches between pilots in this process, one at a time or in compiled batches."""
