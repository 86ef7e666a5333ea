"""Invites a class, and writes the organiser's spreadsheets: the sign-in links and the results."""

from collections.abc import Sequence

from furball.text import spelling_key
from furball_agents.contest import Contest, ContestEntrant, ContestError, FinalRank, Queries, Standing
from furball_agents.ratings import GameCounts
from furball_agents.tournament.report.file_formats import CSV_ENCODING, csv_table
from furball_server.contest_site.class_list import Person, place_of
from furball_server.contest_site.links import SignInLinks, entrant_holder, sign_in_link

RESULT_COLUMNS = (
    *("name", "email", "status"),
    *("final_rank", "final_wins", "final_draws", "final_losses", "too_close_to"),
    *("rank", "version", "rating", "low", "high", "wins", "draws", "losses"),
)


def invite(contest: Contest, people: Sequence[Person]) -> None:
    """Make an entrant of each person who is not one yet. A name stands for one person."""
    people = _match_entrants(contest.queries, people)
    for person in people:
        try:
            contest.add_entrant(person.name, person.email)
        except ContestError as error:
            above = "" if person is people[0] else "; those above it are invited, so mend it and try again"
            raise ContestError(f"{place_of(person)}{error}{above}") from error


def _match_entrants(queries: Queries, people: Sequence[Person]) -> list[Person]:
    """Spell each name as its entrant does, if there is one.

    Refuse two people of one name, who would share a link and their code, and one person under two names.
    """
    emails, firsts = queries.emails(), dict[str, Person]()
    known = {spelling_key(entrant.name): entrant for entrant in invited(queries)}
    advice = "if they are two people, add an initial or a number to one name"
    by_email = {emails[entrant.id].casefold(): entrant for entrant in known.values() if emails[entrant.id]}
    matched = []
    for person in people:
        first = firsts.setdefault(spelling_key(person.name), person)
        if first is not person and not (person.email and person.email.casefold() == first.email.casefold()):
            raise ContestError(f"lines {first.line} and {person.line} both name {person.name[:80]}; {advice}")
        if entrant := known.get(spelling_key(person.name)):
            email = emails[entrant.id]
            if email and person.email and email.casefold() != person.email.casefold():
                raise ContestError(
                    f"{place_of(person)}{entrant.name} is already invited, as {email}; {advice}"
                )
            person = person._replace(name=entrant.name)
        elif entrant := by_email.get(person.email.casefold()):
            raise ContestError(
                f"{place_of(person)}{person.email} is already invited, as {entrant.name}; "
                "use that name, or leave out the address if they are two people"
            )
        if first.line == person.line:
            matched.append(person)
    return matched


def invited(queries: Queries) -> list[ContestEntrant]:
    return [entrant for entrant in queries.entrants() if not entrant.built_in]


def links_table(queries: Queries, links: SignInLinks, site_url: str) -> bytes:
    """Every entrant's name, email address and sign-in link, as a CSV file for a mail merge."""
    entrants, emails = invited(queries), queries.emails()
    tokens = links.tokens(entrant_holder(entrant.id) for entrant in entrants)
    rows = (
        (entrant.name, emails.get(entrant.id) or None, sign_in_link(site_url, token))
        for entrant, token in zip(entrants, tokens, strict=True)
    )
    return csv_table(("name", "email", "link"), rows).encode(CSV_ENCODING)


def results_table(queries: Queries) -> bytes:
    """A CSV file with a row for everyone invited, in the order of the final, or else of the standings."""
    entrants, emails, final = invited(queries), queries.emails(), queries.final()
    ranks = {row.entrant: row for row in (final and final.ranks) or []}
    standings = {row.entrant.id: row for row in queries.standings()}
    order = {entrant: place for place, entrant in enumerate(dict.fromkeys([*ranks, *standings]))}
    entrants.sort(key=lambda entrant: order.get(entrant.id, len(order)))
    rows = (
        (
            *(entrant.name, emails.get(entrant.id) or None, status_of(entrant, standings.get(entrant.id))),
            *_final_cells(entrant.id, ranks),
            *_standing_cells(standings.get(entrant.id)),
        )
        for entrant in entrants
    )
    return csv_table(RESULT_COLUMNS, rows).encode(CSV_ENCODING)


def status_of(entrant: ContestEntrant, standing: Standing | None) -> str:
    return "disqualified" if entrant.disqualified else "playing" if standing else "no working bot"


def _final_cells(entrant: int, ranks: dict[int, FinalRank]) -> tuple[object, ...]:
    if (row := ranks.get(entrant)) is None:
        return (None,) * 5
    return row.rank, *_counts(row.games), "; ".join(ranks[each].name for each in row.too_close_to) or None


def _standing_cells(row: Standing | None) -> tuple[object, ...]:
    if row is None:
        return (None,) * 8
    rating = row.version.rating
    known = [rating.rating, *(rating.interval or ())] if rating else []
    rounded = [*map(round, known), None, None, None][:3]
    return row.rank, row.version.number, *rounded, *_counts(row.version.games)


def _counts(games: GameCounts) -> tuple[int, int, int]:
    return games.wins, games.draws, games.losses
