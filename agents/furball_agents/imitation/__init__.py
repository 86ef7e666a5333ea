"""Datasets for imitation: the observations, masks and nearest actions of any pilot's orders."""
