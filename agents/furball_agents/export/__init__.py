"""Making a policy file of a network that was trained elsewhere. It needs torch."""
