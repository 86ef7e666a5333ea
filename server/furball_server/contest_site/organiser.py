"""The organiser's page and its forms."""

from datetime import UTC, datetime
from http import HTTPStatus
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.responses import Response

from furball_server.contest_site import invitations
from furball_server.contest_site.class_list import MAX_CLASS_LIST_KIB, checked_person, read_class_list
from furball_server.contest_site.links import entrant_holder
from furball_server.contest_site.visit import Visit, download

CSV = "text/csv"
LOCAL_HOSTS = ("127.0.0.1", "::1", "localhost")


def organiser_page(visit: Visit) -> Response:
    site, queries = visit.site, visit.queries
    standings = {row.entrant.id: row for row in queries.standings()}
    entrants = invitations.invited(queries)
    return visit.page(
        "organiser.html",
        entrants=[(each, invitations.status_of(each, standings.get(each.id))) for each in entrants],
        emails=queries.emails(),
        listed=visit.query_id("listed"),
        site_url=site.settings.url,
        is_local=urlsplit(site.settings.url).hostname in LOCAL_HOSTS,
        max_list_kib=MAX_CLASS_LIST_KIB,
    )


def invite(visit: Visit) -> Response:
    """Invite the people in a CSV file, or the one in the form's fields."""
    try:
        if "name" in visit.fields:
            people = [checked_person(visit.fields["name"], visit.fields.get("email", ""))]
        else:
            people = read_class_list(visit.file)
    except ValueError as error:
        raise HTTPException(HTTPStatus.BAD_REQUEST, f"Nobody was invited: {error}") from error
    invitations.invite(visit.site.contest, people)
    visit.record("invited", people=len(people))
    return visit.redirect("organiser_page", {"listed": len(people)})


def links_file(visit: Visit) -> Response:
    table = invitations.links_table(visit.queries, visit.site.links, visit.site.settings.url)
    return download(table, "links.csv", CSV)


def results_file(visit: Visit) -> Response:
    return download(invitations.results_table(visit.queries), "results.csv", CSV)


def replace_link(visit: Visit) -> Response:
    entrant = visit.path_id("entrant")
    if visit.queries.entrant(entrant).built_in:
        raise HTTPException(HTTPStatus.BAD_REQUEST, "A built-in pilot has no link.")
    visit.site.links.replace(entrant_holder(entrant))
    visit.record("link replaced", entrant=entrant)
    return visit.redirect("entrant_page", {"new-link": 1}, entrant=entrant)


def rename(visit: Visit) -> Response:
    entrant = visit.path_id("entrant")
    visit.site.contest.rename_entrant(entrant, visit.fields.get("name", ""))
    visit.record("renamed", entrant=entrant)
    return visit.redirect("entrant_page", entrant=entrant)


def disqualify(visit: Visit) -> Response:
    return _set_disqualified(visit, disqualified=True)


def reinstate(visit: Visit) -> Response:
    return _set_disqualified(visit, disqualified=False)


def deadline_page(visit: Visit) -> Response:
    """Show a new deadline as it was understood, and what it will do, before it is set."""
    now = datetime.now(UTC).replace(microsecond=0)
    typed = visit.request.query_params.get("when", "")
    contest = visit.site.contest
    offset = "" if contest.settings.time_zone else f"{now.astimezone(contest.zone):%z}"
    deadline = now if typed == "now" else contest.settings.read_deadline(typed + offset)
    return visit.page("deadline.html", deadline=deadline, is_past=deadline <= now)


def set_deadline(visit: Visit) -> Response:
    visit.site.contest.set_deadline(visit.fields.get("when", ""))
    visit.record("deadline set", deadline=str(visit.site.contest.status().deadline))
    return visit.redirect("organiser_page")


def _set_disqualified(visit: Visit, *, disqualified: bool) -> Response:
    entrant = visit.path_id("entrant")
    visit.site.contest.set_disqualified(entrant, disqualified)
    visit.record("disqualified" if disqualified else "reinstated", entrant=entrant)
    return visit.redirect("entrant_page", entrant=entrant)
