import pytest

from furball_agents.tournament.public_names import public_names, public_specs, shorten_spec


@pytest.mark.parametrize(
    ("spec", "short"),
    [
        ("pursuit", "pursuit"),
        ("/home/teacher/My Class/ada/", "ada"),
        ("~/c++/ada/bot.toml", "ada"),
        ("/srv/ada.py:Ace+tactician+../old/wing.safetensors", "ada.py:Ace+tactician+wing.safetensors"),
        ("exec:KEY=hunter2 /opt/bin/node '/home/My Class/bot.js' --depth 3", "exec:node bot.js --depth 3"),
    ],
)
def test_a_spec_loses_its_folders_and_variables(spec, short):
    assert shorten_spec(spec) == short


def test_specs_keep_only_as_much_as_tells_them_apart():
    specs = ["/x/ada/bot.py", "/x/bo/bot.py", "/x/cy", "exec:A=1 sh", "exec:A=2 sh"]
    short = ["ada/bot.py", "bo/bot.py", "cy", "exec:sh #1", "exec:sh #2"]
    assert public_specs(specs) == public_specs(specs[::-1]) == dict(zip(specs, short, strict=True))


def test_names_stay_distinct_when_a_bot_takes_anothers_short_name():
    names = {"/x/ada.py": "/x/ada.py", "/x/bo": "ada.py", "/x/cy": "Ace (/x/cy)", "/x/di": "A/B test"}
    assert list(public_names(names).values()) == ["ada.py #1", "ada.py #2", "Ace (cy)", "A/B test"]


def test_a_teams_name_loses_a_path_that_was_typed_for_another_entrant():
    assert [*public_names({"al+pursuit": "Ace (/home/class/al/)+pursuit"}).values()] == ["Ace (al)+pursuit"]
