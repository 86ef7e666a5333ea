"""Views and events as plain data, made from a game's records in the most obvious way.

The compiled serializer is held to this.
"""

from furball.convert.fields import AIRCRAFT, GROUND, MISSILE, TEAM, TEAM_ONLY
from furball.rules import enums, state
from furball.rules.entry_points import censor_first
from furball.rules.enums import NONE, EventKind, LossCause, words
from furball.rules.record import new_records
from furball.serialize.build_layout import DETAILS


def plain_view(game, team):
    units, seen = game._units, new_records(state.Battle, 1)
    censor_first(seen, game._battles, units.team_index(team))
    battle = seen[0]

    def read(table, record):
        return table.to_plain(table.reader.read(record.tobytes()), units.names)

    def spotted(names, records):
        return [
            (name, one) for name, one in zip(names, records, strict=False) if one["lost"] != LossCause.UNSEEN
        ]

    view = {"turn": int(battle["turn"]), "teams": {}, "aircraft": {}, "missiles": {}}
    for index, name in enumerate(units.teams):
        view["teams"][name] = {"index": index} | read(TEAM, battle["teams"][index])
    for seat, record in spotted(units.seats, battle["aircraft"]):
        view["aircraft"][seat] = read(AIRCRAFT, record)
        if units.team_of[seat] == team:
            view["aircraft"][seat] |= read(TEAM_ONLY, record) | stores_and_crew(record, units)
    view["ground"] = {name: read(GROUND, record) for name, record in spotted(units.ground, battle["ground"])}
    for missile in battle["missiles"][: battle["missile_count"]]:
        launcher = units.seats[missile["launcher"]]
        card = units.missile_cards[
            battle["aircraft"][missile["launcher"]]["racks"][missile["rack"]]["card_index"]
        ]
        data = {"team": units.team_of[launcher], "card": card} | read(MISSILE, missile)
        view["missiles"][f"{launcher}-m{missile['launch_turn']}"] = data
    view["awaiting"] = [seat for seat in units.seats_in(battle["awaiting"]) if units.team_of[seat] == team]
    optional = {
        "team": team,
        "reason": words(enums.EndReason)[battle["reason"]] if battle["reason"] else None,
        "winner": units.teams[battle["winner"]] if battle["winner"] != NONE else None,
    }
    return units.constant_view_data | view | {name: value for name, value in optional.items() if value}


def stores_and_crew(aircraft, units):
    card = aircraft["card"]
    crew, racks = aircraft["crew"][: card["crew_count"]], aircraft["racks"][: card["rack_count"]]
    return {
        "rounds": aircraft["guns"]["rounds"][: card["gun_group_count"]].tolist(),
        "missiles": {units.missile_cards[rack["card_index"]]: int(rack["count"]) for rack in racks},
        "flares": int(aircraft["flares"]),
        "crew_hp": crew["hp"].tolist(),
        "crew_aboard": crew["aboard"].tolist(),
    }


def plain_log(game):
    """Return the last turn's events, each after its audience."""
    units, log, missile_paths = game._units, [], {}
    for event in game._log:
        data = plain_event(event, units)
        if event["kind"] == EventKind.FLIGHT:
            flown = game._battles[0]["aircraft"][event["unit"]]["turn"]
            path = flown["path"][: flown["path_length"]].tolist()
            data["path"] = [[x / 100, y / 100, level, facing] for x, y, level, facing, _ in path]
        elif event["kind"] == EventKind.MISSILE_FLIGHT:
            x, y, level, *_ = event["place"].item()
            data["path"] = missile_paths.setdefault(data["missile"], [])
            data["path"].append([x / 100, y / 100, level, 0])
            if len(data["path"]) > 1:
                continue
        log.append([int(event["audience"]), data])
    return sorted(log, key=lambda heard: heard[1]["impulse"])


def plain_event(event, units):
    converters = {
        "kind": words(EventKind).get,
        "impulse": int,
        "unit": units.unit_ids.get,
        "target": units.unit_ids.get,
        "team": lambda index: units.teams[index],
        "crew_member": lambda index: int(index) + 1,
        "amount": int,
        "detail": lambda code: words(DETAILS[event["kind"]])[code],
    }
    data = {name: convert(event[name]) for name, convert in converters.items() if event[name] != NONE}
    if event["missile_turn"] != NONE:
        data["missile"] = f"{data['unit']}-m{event['missile_turn']}"
    if event["roll"]["count"]:
        data["roll"] = plain_roll(event["roll"])
    return data


def plain_roll(roll):
    data = {"dice": f"{roll['count']}d{roll['sides']}", "value": int(roll["value"])}
    for role, source, amount in roll["terms"][: roll["term_count"]].tolist():
        data.setdefault(words(enums.TermRole)[role], {})[words(enums.TermSource)[source]] = amount
    if roll["outcome"]:
        limit = "at_least" if roll["at_most"] == NONE else "at_most"
        data |= {"outcome": words(enums.RollOutcome)[roll["outcome"]], limit: int(roll[limit])}
    if roll["difficulty"] != NONE:
        data["difficulty"] = words(enums.Difficulty)[roll["difficulty"]]
    if roll["second"]:
        data["second"] = int(roll["second"])
    return data
