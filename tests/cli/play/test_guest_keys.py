import stat
from pathlib import Path

from furball_cli.play.guest_keys import key_path, lock_guest_key

GOLDEN = Path(__file__).parents[1] / "golden/guest-key-1.json"


def key_of(url, name=""):
    with lock_guest_key(url, name) as guest:
        return guest.key


def test_a_key_lasts_is_private_and_is_for_one_server_and_one_running_command():
    key = key_of("one.test:8765")
    assert key_of("http://ONE.test:8765/#match=1-a") == key
    path = key_path("one.test", "")
    assert [stat.S_IMODE(it.stat().st_mode) for it in (path, path.parent)] == [0o600, 0o700]
    with lock_guest_key("one.test", "") as first, lock_guest_key("one.test", "") as second:
        assert (first.alone, second.alone) == (True, False)
    assert len({key, second.key, key_of("two.test"), key_of("one.test:9"), key_of("one.test", "bo")}) == 5


def test_a_key_of_format_1_is_read_and_a_damaged_one_is_left_alone():
    key_of("wss://example.org")
    path = key_path("wss://example.org", "")
    assert path.name == "9c6249039f42a3ab792961ad.json"  # the name is part of the format
    path.write_bytes(GOLDEN.read_bytes())
    assert key_of("wss://example.org") == "the-key-of-the-guest-ann"
    path.write_text("{")
    assert key_of("wss://example.org") == key_of("wss://example.org") is not None
    assert path.read_text() == "{"
