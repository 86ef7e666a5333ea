"""What policies need from compiled code."""
