"""Tournaments: many games between entrants, played in parallel, stored and rated.

`runner` ties the parts together. It reads a `config`, loads the `entrants`, has the `workers` play the
`schedule`, and puts each result in the `store` and on the `scoreboard`. `report` writes the results out.
`compare` uses the same workers to test one pilot against another.
"""
