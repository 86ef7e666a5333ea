"""A network that works out each observation only once."""

import numpy as np

from furball_agents.encoding.arrays import Doubles, Floats
from furball_agents.pilots.neural.network import Network


class CachedNetwork(Network):
    """Gives another network's outputs, and keeps them all. Nearly half of a turn's playouts end alike."""

    def __init__(self, network: Network) -> None:
        self.has_radio = network.has_radio
        self._network = network
        self._known: dict[bytes, Doubles] = {}  # by observation

    def outputs(self, observations: Floats) -> Doubles:
        keys = [row.tobytes() for row in observations]
        if new := {key: row for row, key in enumerate(keys) if key not in self._known}:
            self._known.update(zip(new, self._network.outputs(observations[[*new.values()]]), strict=True))
        return np.array([self._known[key] for key in keys])
