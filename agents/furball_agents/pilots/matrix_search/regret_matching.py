"""Solving a zero-sum matrix game, by plain arithmetic in a fixed order, so that machines agree."""

from furball.jit import compiled, entry_point
from furball.rules.record import Array, Record

ITERATIONS = 256


class Choice(Record):
    """One row or column of the matrix."""

    payoff: float  # against the other side's present mix
    regret: float
    share: float  # of the present mix
    mean_share: float  # over the iterations, of which the later weigh more


@compiled
def match_regrets(choices: Array[Choice], iteration: int) -> None:
    """Add the payoffs to the regrets, and make the mix proportional to those."""
    expected = total = 0.0
    for index in range(len(choices)):
        expected += choices[index].share * choices[index].payoff
    for index in range(len(choices)):
        choices[index].regret = max(choices[index].regret + choices[index].payoff - expected, 0.0)
        total += choices[index].regret
    for index in range(len(choices)):
        choice = choices[index]
        if total > 0:
            choice.share = choice.regret / total
        choice.mean_share += (choice.share - choice.mean_share) * 2 / (iteration + 2)


@entry_point
def solve_matrix(payoffs: Array[Array[float]], rows: Array[Choice], columns: Array[Choice]) -> None:
    """Leave an equilibrium in `mean_share`, by regret matching+. Rows maximize. Pass zeroed choices."""
    for row in range(len(rows)):
        rows[row].share = 1 / len(rows)
    for column in range(len(columns)):
        columns[column].share = 1 / len(columns)
    for iteration in range(ITERATIONS):
        for row in range(len(rows)):
            rows[row].payoff = 0.0
            for column in range(len(columns)):
                rows[row].payoff += columns[column].share * payoffs[row][column]
        match_regrets(rows, iteration)
        for column in range(len(columns)):
            columns[column].payoff = 0.0
            for row in range(len(rows)):
                columns[column].payoff -= rows[row].share * payoffs[row][column]
        match_regrets(columns, iteration)
