"""What a training run learns and how, from command-line flags and a TOML file."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from furball.command import KINDS, NO_COMMAND
from furball.files import TomlKeyError, errors_in_file, reading_toml
from furball.plain_data import from_plain
from furball.text import printable, suggest
from furball_agents.encoding.arrays import RADIO_REWARD_TERMS
from furball_agents.errors import TrainingError
from furball_agents.pilots.neural.network import MAX_WIDTH
from furball_agents.pilots.neural.policy_file import MAX_LAYERS
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_agents.pilots.spec import EXEC_PREFIX, split_team

FILE_FORMAT = 1
MAX_FILE_KIB = 64
MAX_MINUTES = 1_000_000

SELF, PAST_SELF = "self", "past-self"
TURN_LIMIT = "turn_limit"  # a term of the trainer's own
# Every term is the whole team's, so covering a leader pays as well as a kill. Reaching the turn limit must
# cost more than losing, or the policy learns to avoid flak and equal enemies.
REWARDS = {"result": 1.0, "score": 0.5, "control": 1.0, "damage_dealt": 0.5, TURN_LIMIT: -2.0}
OPPONENTS = {SELF: 0.22, PAST_SELF: 0.11, "tactician": 0.25, "pursuit": 0.40, "random": 0.02}
TEAMMATES = {SELF: 0.6, PAST_SELF: 0.08, "tactician": 0.25, "pursuit": 0.07}
COMMANDS = {NO_COMMAND: 3.0} | dict.fromkeys(KINDS, 1.0)  # for a run that starts from a policy with the radio
POOLS = ("opponents", "teammates", "commands")
TEACHERS = ("teachers", "command_teachers")
DEFAULT_HIDDEN = [256, 256]

Share = Annotated[float, Meta(ge=0, le=1)]
Weight = Annotated[float, Meta(ge=0, le=1e9)]
Positive = Annotated[float, Meta(gt=0, le=1_000)]
PoliciesByScenario = dict[str, Annotated[str, Meta(min_length=1)]]
Widths = Annotated[
    list[Annotated[int, Meta(ge=1, le=MAX_WIDTH)]], Meta(min_length=1, max_length=MAX_LAYERS - 1)
]


class PpoSettings(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The manual says what each does."""

    round_steps: Annotated[int, Meta(ge=100, le=2_000_000)] = 11_000
    minibatch: Annotated[int, Meta(ge=16, le=2_000_000)] = 2_048
    epochs: Annotated[int, Meta(ge=1, le=100)] = 1
    learning_rate: Share = 1e-3
    muon_rate: Share = 0.02
    entropy: Share = 0.03
    final_entropy: Share = 0.0
    clip: Positive = 0.3
    discount: Share = 0.99
    gae_lambda: Share = 0.85
    value_weight: Weight = 0.5
    max_gradient_norm: Positive = 1.0
    weight_decay: Share = 0.02
    logit_scale: Annotated[float, Meta(ge=0.1, le=100)] = 4.0


class TrainingSettings(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """All that decides a run's weights. The budget is for the whole run, however often it is resumed."""

    scenarios: list[str] = []
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 0
    steps: Annotated[int, Meta(ge=1)] | None = None
    minutes: Annotated[float, Meta(gt=0, le=MAX_MINUTES)] | None = None
    init: Annotated[str, Meta(min_length=1)] | None = None
    hidden: Widths | None = None
    opponents: dict[str, Weight] | None = None
    teammates: dict[str, Weight] | None = None
    commands: dict[str, Weight] | None = None
    teachers: PoliciesByScenario = {}
    command_teachers: PoliciesByScenario = {}
    result_head: bool = False
    rewards: dict[str, Annotated[float, Meta(ge=-1_000, le=1_000)]] = {}
    ppo: PpoSettings = PpoSettings()

    def share_done(self, steps: int, seconds: float) -> float:
        """The share of the budget that is spent, from 0 to 1."""
        return min(1.0, seconds / (60 * self.minutes) if self.minutes else steps / (self.steps or 1))

    def round_steps_of(self, scenario: str) -> float:
        """Return a scenario's share of a round's steps."""
        return self.ppo.round_steps * self.scenarios.count(scenario) / len(self.scenarios)

    def without_budget(self) -> "TrainingSettings":
        return replace(self, steps=None, minutes=None)

    def without_folders(self) -> "TrainingSettings":
        """Return them as files record them. A policy is given to others, and a path may name its owner."""
        return _map_paths(self, lambda path: printable(Path(path).name))

    def spelt_out(self, hidden: list[int], radio: bool) -> dict[str, Any]:
        """Return them as a training file's table, with every default, which a later release may change."""
        pools = {"opponents": self.opponents or OPPONENTS, "teammates": self.teammates or TEAMMATES}
        table = asdict(self) | pools | {"rewards": REWARDS | self.rewards, "ppo": asdict(self.ppo)}
        table["commands"] = (self.commands or COMMANDS) if radio else None
        table |= {key: table[key] or None for key in TEACHERS}
        table["hidden"] = None if self.init else hidden
        return {key: value for key, value in table.items() if value is not None}

    def options(self) -> str:
        """Return the options of `furball train` that give these settings."""
        words = [word for name in self.scenarios for word in ("--scenario", name)] + [
            "--seed",
            str(self.seed),
        ]
        for key, value in msgspec.to_builtins(replace(self, scenarios=[], seed=0)).items():
            if isinstance(value, dict):
                value = [
                    f"{name}={number:g}" if type(number) is float else f"{name}={number}"
                    for name, number in value.items()
                ]
            option = f"--{key.replace('_', '-')}"
            if value is True:
                words.append(option)
            elif value:
                items = (
                    value if isinstance(value, list) else [f"{value:g}" if type(value) is float else value]
                )
                words += [option, *map(str, items)]
        return shlex.join(words)


def make_settings(flags: Mapping[str, Any], file: Path | None = None) -> TrainingSettings:
    """Combine flags, which use the file's keys, with a file. A flag overrides the file unless it is None."""
    given = {key: value for key, value in flags.items() if value is not None}
    table = msgspec.to_builtins(_read_file(file)) if file else {}
    if given.keys() & {"steps", "minutes"}:
        table = {key: value for key, value in table.items() if key not in ("steps", "minutes")}
    merged = {
        key: table.get(key, {}) | _standard_keys(given[key]) for key in ("rewards", "ppo") if key in given
    }
    try:
        settings = _convert(table | given | merged)
    except (msgspec.ValidationError, TomlKeyError) as error:
        cause = str(error).replace("`$.", "`").replace(" - at `", " - at `--").replace(" | null", "")
        raise TrainingError(cause) from error
    or_in_file = f", or in {file}" if file else ""
    if not settings.scenarios:
        raise TrainingError(f"say what to train in, with --scenario{or_in_file}")
    if (settings.steps is None) == (settings.minutes is None):
        raise TrainingError(f"say how long to train, with either --minutes or --steps{or_in_file}")
    for name in settings.teachers | settings.command_teachers:
        if name not in settings.scenarios:
            advice = suggest(name, tuple(settings.scenarios))
            raise TrainingError(
                f"{name[:80]!r} has a teacher, but is not one of the run's scenarios; {advice}"
            )
    if settings.init and settings.hidden:
        raise TrainingError("give --init or --hidden, not both: a policy's layers have their own sizes")
    return settings


def _read_file(path: Path) -> TrainingSettings:
    with errors_in_file(path, TrainingError), reading_toml(path, MAX_FILE_KIB, "a training file") as table:
        if str(version := table.pop("format", FILE_FORMAT)) != str(FILE_FORMAT):
            raise TomlKeyError(
                "format", f"has format {version!r}, and this Furball reads format {FILE_FORMAT}"
            )
        settings = _convert(table)
    return _map_paths(settings, lambda name: str(path.parent / Path(name).expanduser()))


def _convert(typed: Mapping[str, Any]) -> TrainingSettings:
    table = _standard_keys(typed, {"scenario": "scenarios", "opponent": "opponents", "teammate": "teammates"})
    _check_keys(table, TrainingSettings.__struct_fields__)
    for key in table.keys() & {"scenarios", "hidden", *POOLS}:
        if isinstance(table[key], str | int):
            table[key] = [table[key]]
    for key, known in (
        ("ppo", PpoSettings.__struct_fields__),
        ("rewards", (*RADIO_REWARD_TERMS, TURN_LIMIT)),
    ):
        if isinstance(table.get(key), dict):
            _check_keys(table[key], known, key)
            _check_values(table[key], key)
            table[key] = _standard_keys(table[key])
    for key in TEACHERS:
        if isinstance(table.get(key), dict):
            table[key] = dict(_dotted_names(table[key]))
    for key in POOLS:
        if isinstance(pool := table.get(key), dict):
            table[key] = dict(_dotted_names(pool))
            _check_values(table[key], key)
        elif isinstance(pool, list) and all(isinstance(name, str) for name in pool):
            table[key] = dict(Counter(pool))
    return _check_pools(from_plain(table, TrainingSettings))


def _check_pools(settings: TrainingSettings) -> TrainingSettings:
    for key in POOLS:
        if (pool := asdict(settings)[key]) is not None:
            _check_pool(pool, key)
    return settings


def _check_pool(pool: Mapping[str, float], key: str) -> None:
    if not any(pool.values()):
        raise TomlKeyError(key, f"{key} has no weight above 0")
    for spec in pool:
        if key == "commands" and spec not in COMMANDS:
            raise TomlKeyError(
                key, f"unknown command {spec[:80]!r}; {suggest(spec, tuple(COMMANDS))}", (spec,)
            )
        if len(team := split_team(spec)) > 1 and {SELF, PAST_SELF} & set(team):
            raise TomlKeyError(
                key, f"{key} has {spec[:80]!r}, but {SELF} and {PAST_SELF} take no part in an A+B"
            )


def _dotted_names(pool: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield a pool's names and weights. TOML reads a bare `rival.safetensors = 1` as a table in a table."""
    for name, weight in pool.items():
        if isinstance(weight, dict) and weight:
            yield from ((f"{name}.{rest}", inner) for rest, inner in _dotted_names(weight))
        else:
            yield name, weight


def _standard_keys(table: Mapping[str, Any], aliases: Mapping[str, str] = {}) -> dict[str, Any]:
    standard: dict[str, Any] = {}
    for word, value in table.items():
        if (key := aliases.get(word, word.replace("-", "_"))) in standard:
            raise TomlKeyError(word, f"{key} is given twice")
        standard[key] = value
    return standard


def _check_keys(table: Mapping[str, Any], known: tuple[str, ...], inside: str = "") -> None:
    for key in table:
        if key.replace("-", "_") not in known:
            where, inner = (f" in {inside}", (key,)) if inside else ("", ())
            raise TomlKeyError(
                inside or key, f"unknown key {key[:80]!r}{where}; {suggest(key, known)}", inner
            )


def _check_values(table: Mapping[str, Any], inside: str) -> None:
    """Check a table's values one by one, so that an error can name the key and its line."""
    for key, value in table.items():
        try:
            from_plain({inside: _standard_keys({key: value})}, TrainingSettings)
        except msgspec.ValidationError as error:
            cause = str(error).partition(" - at ")[0]
            raise TomlKeyError(inside, f"{cause} - at `{inside}.{key[:80]}`", (key,)) from error


def _map_paths(settings: TrainingSettings, change: Callable[[str], str]) -> TrainingSettings:
    """Apply `change` to each path of a scenario or a pilot."""

    def spec(text: str) -> str:
        if text.startswith(EXEC_PREFIX):
            return text
        named = (SELF, PAST_SELF, *BUILT_IN_PILOTS)
        return "+".join(part if part.lower() in named else change(part) for part in text.split("+"))

    def pool(weights: dict[str, float] | None) -> dict[str, float] | None:
        if weights is None:
            return None
        totals = dict.fromkeys(map(spec, weights), 0.0)
        for text, weight in weights.items():  # two files may have one name
            totals[spec(text)] += weight
        return totals

    def scenario(name: str) -> str:
        return change(name) if Path(name).suffix or "/" in name else name

    def by_scenario(policies: PoliciesByScenario) -> PoliciesByScenario:
        return {scenario(name): spec(policy) for name, policy in policies.items()}

    return replace(
        settings,
        scenarios=list(map(scenario, settings.scenarios)),
        teachers=by_scenario(settings.teachers),
        command_teachers=by_scenario(settings.command_teachers),
        init=settings.init and spec(settings.init),
        opponents=pool(settings.opponents),
        teammates=pool(settings.teammates),
    )
