"""Fit the debrief's calibration to `champion`'s present weights, and store it. It takes about a minute."""

import json

import numpy as np

from furball_agents.debrief.calibration import COEFFICIENTS_PATH, TERMS, fit_coefficients
from furball_cli.bench.debrief_trials import play_itself

FIRST_SEED = 10**10  # above any that `furball bench debrief` draws
MATCHES = 3_000


def main() -> None:
    matches = [play_itself(seed) for seed in range(FIRST_SEED, FIRST_SEED + MATCHES)]
    coefficients = fit_coefficients(
        np.concatenate([match.odds for match in matches]),
        np.concatenate([match.stages for match in matches]),
        np.concatenate([np.full(len(match.odds), match.scores[0]) for match in matches]),
    )
    text = json.dumps(dict(zip(TERMS, coefficients.round(3).tolist(), strict=True)), indent=2)
    COEFFICIENTS_PATH.write_text(text + "\n")
    print(text)


if __name__ == "__main__":
    main()
