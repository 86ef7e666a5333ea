"""What the manuals' tables must say, from the data."""

from msgspec import inspect

from furball.scenario.field_checks import expected, scenario_type


def row(*cells):
    return "| " + " | ".join(map(str, cells)) + " |"


def gun_words(group):
    arc = f", {group.arc[0]}–{group.arc[1]}" if group.arc else ""
    return f"{group.name + ': ' if group.name else ''}{group.count} {group.calibre} ({group.rounds}{arc})"


def aircraft_row(name, it):
    stores = [f"{count} {kind}" for kind, count in it.missiles.items()]
    stores += [f"{it.flares} flares"] * (it.flares > 0)
    flight = (it.top_speed, it.min_speed, it.ceiling or "none", it.tech_level)
    weapons = ("; ".join(map(gun_words, it.guns)), ", ".join(stores))
    return row(f"`{name}`", it.name, *flight, it.armour_class, it.hp, it.crew, *weapons)


def crew_row(name, it):
    scores = (it.skill, it.dexterity, it.intelligence, it.constitution, it.hp)
    return row(f"`{name}`", *scores, it.pilot_bonus, it.attack_bonus, "yes" if it.pilot_class else "no")


def missile_row(name, it):
    reach = f"{it.min_range_m}–{it.max_range_m} m"
    return row(f"`{name}`", it.seeker, it.speed, it.fuel_turns, reach, f"{it.damage_d6}d6", it.evasion)


def ground_row(name, it):
    guns = (f"{it.guns.count} {it.guns.calibre}", it.guns.attack_bonus) if it.guns else ("none", "")
    return row(f"`{name}`", it.armour_class, it.hp, *guns)


CARD_ROWS = {"aircraft": aircraft_row, "crew": crew_row, "missiles": missile_row, "ground": ground_row}


def tables(kind=None, path=""):
    """Each kind of table in a scenario file, by its path."""
    kind = kind or scenario_type()
    match kind:
        case inspect.StructType():
            yield path, kind
            for field in kind.fields:
                yield from tables(field.type, f"{path}.{field.name}".lstrip("."))
        case inspect.UnionType():
            yield from tables(kind.types[0], path)
        case inspect.VarTupleType():
            yield from tables(kind.item_type, path)
        case inspect.DictType():
            yield from tables(kind.value_type, f"{path}.ID")


def key_row(field):
    """Up to the key's meaning."""
    match field.default:
        case _ if field.name == "format":
            default = "`1`"
        case _ if field.required:
            default = "required"
        case bool():
            default = f"`{str(field.default).lower()}`"
        case int() | str() if field.default != "":
            default = f"`{field.default}`"
        case _:
            default = "none"
    return row(f"`{field.name}`", default, expected(field.type).replace("'", "`"))
