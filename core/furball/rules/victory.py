"""Rules 10.3 and 10.4: the zone, and the end of the match."""

from furball.jit import compiled, inlined
from furball.rules.enums import NONE, EndReason, EventKind, LossCause
from furball.rules.event_log import announce
from furball.rules.geometry import inside_zone
from furball.rules.state import Aircraft, Battle, EventLog, Unit
from furball.rules.unit_condition import in_control, in_play
from furball.rules.wrecks import lose, withdraw

WINNING_LEAD = 10
SCORE_FOR_SURVIVING = 50
SCORE_FOR_FULL_HP = 50
SCORE_PER_CONTROL_POINT = 5


@inlined
def zone_holders(battle: Battle, team: int) -> int:
    holders = 0
    for index in range(battle.aircraft_count):
        aircraft = battle.aircraft[index]
        if aircraft.team == team and in_control(aircraft) and not aircraft.defensive:
            holders += inside_zone(battle, aircraft)
    return holders


@inlined
def award_zone(battle: Battle, log: EventLog) -> None:
    """Give a control point to the team, if any, with the most aircraft holding the zone."""
    leader, most = NONE, 0
    for team in range(battle.team_count):
        holders = zone_holders(battle, team)
        if holders >= most:
            leader, most = (team if holders > most else NONE), holders
    if leader != NONE:
        battle.teams[leader].control_points += 1
        event = announce(battle, log, EventKind.CONTROL_POINT)
        event.team, event.amount = leader, battle.teams[leader].control_points


@compiled
def counts_for(team: int, unit: Unit) -> bool:
    return unit.team == team and (in_play(unit) or unit.lost == LossCause.UNSEEN)


@inlined
def units_left(battle: Battle, team: int) -> tuple[int, int, int]:
    """Count a team's aircraft, ground units, and objectives of either kind."""
    aircraft = ground = objectives = 0
    for index in range(battle.aircraft_count):
        if counts_for(team, battle.aircraft[index]):
            aircraft, objectives = aircraft + 1, objectives + battle.aircraft[index].objective
    for index in range(battle.ground_count):
        if counts_for(team, battle.ground[index]):
            ground, objectives = ground + 1, objectives + battle.ground[index].objective
    return aircraft, ground, objectives


@inlined
def why_out(battle: Battle, team: int) -> EndReason:
    """Return why a team goes out now, or UNDECIDED if it stays in."""
    aircraft, ground, objectives = units_left(battle, team)
    if battle.teams[team].has_objective and objectives == 0:
        return EndReason.OBJECTIVE
    if aircraft == 0 and (battle.teams[team].aircraft_count > 0 or ground == 0):
        return EndReason.ELIMINATION
    return EndReason.UNDECIDED


@compiled
def put_out(battle: Battle, team: int, log: EventLog) -> None:
    battle.teams[team].out, battle.teams[team].control_points = True, 0
    announce(battle, log, EventKind.TEAM_OUT).team = team
    for index in range(battle.aircraft_count):
        if battle.aircraft[index].team == team:
            withdraw(battle, battle.aircraft[index], LossCause.WITHDRAWN, log)
    for index in range(battle.ground_count):
        if battle.ground[index].team == team:
            lose(battle, battle.ground[index], LossCause.WITHDRAWN, log)


@inlined
def eliminate_teams(battle: Battle, log: EventLog) -> None:
    reason, teams_in, last_in = EndReason.ELIMINATION, 0, NONE
    for team in range(battle.team_count):
        if battle.teams[team].out:
            continue
        cause = why_out(battle, team)
        if cause == EndReason.UNDECIDED:
            teams_in, last_in = teams_in + 1, team
        else:
            put_out(battle, team, log)
            reason = cause if cause == EndReason.OBJECTIVE else reason
    if teams_in <= 1:
        battle.reason, battle.winner = reason, last_in


@compiled
def aircraft_score(aircraft: Aircraft) -> int:
    return (
        SCORE_FOR_SURVIVING + SCORE_FOR_FULL_HP * aircraft.hp // aircraft.card.hp if in_play(aircraft) else 0
    )


@inlined
def update_scores(battle: Battle) -> None:
    for team in range(battle.team_count):
        battle.teams[team].score = SCORE_PER_CONTROL_POINT * battle.teams[team].control_points
    for index in range(battle.aircraft_count):
        battle.teams[battle.aircraft[index].team].score += aircraft_score(battle.aircraft[index])


@compiled
def leads_on_control(battle: Battle, team: int) -> bool:
    """Say whether a team leads every other by enough control points. One that is out has none."""
    for other in range(battle.team_count):
        lead = battle.teams[team].control_points - battle.teams[other].control_points
        if other != team and lead < WINNING_LEAD:
            return False
    return True


@compiled
def winner_on_time(battle: Battle) -> int:
    """Return the winner at the turn limit: the only team left with an objective, else the top score."""
    with_objective, last_with_objective, leader, best = 0, NONE, NONE, -1
    for index in range(battle.team_count):
        team = battle.teams[index]
        if team.out:
            continue
        if team.has_objective:
            with_objective, last_with_objective = with_objective + 1, index
        if team.score >= best:
            leader, best = (index if team.score > best else NONE), team.score
    return last_with_objective if with_objective == 1 else leader


@inlined
def decide_victory(battle: Battle, log: EventLog) -> None:
    eliminate_teams(battle, log)
    update_scores(battle)
    for team in range(battle.team_count):
        if battle.reason == EndReason.UNDECIDED and leads_on_control(battle, team):
            battle.reason, battle.winner = EndReason.ZONE, team
    if battle.reason == EndReason.UNDECIDED and battle.turn >= battle.options.turn_limit:
        battle.reason, battle.winner = EndReason.TURN_LIMIT, winner_on_time(battle)
