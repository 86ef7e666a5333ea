from pathlib import Path

from furball_cli.play.stored_seats import SeatStore, seats_folder

GOLDEN = Path(__file__).parents[1] / "golden/kept-seat-1.json"


def test_a_stored_seat_of_format_1_is_read_and_written_the_same_and_has_one_holder():
    seats_folder().mkdir(parents=True)
    file = seats_folder() / "kept.json"
    file.write_bytes(GOLDEN.read_bytes())
    (seats_folder() / "cut.json").write_bytes(GOLDEN.read_bytes()[:50])
    (seats_folder() / "future.json").write_text(GOLDEN.read_text().replace('"format":1', '"format":2'))
    store = SeatStore()
    stored = store.claim(lambda stored: True)
    assert (stored.tokens, stored.created.token) == (
        {"blue-1": "the-token-of-the-seat"},
        "the-token-of-the-creator",
    )
    store.save(stored)
    assert file.read_bytes() == GOLDEN.read_bytes()
    assert SeatStore().claim(lambda stored: True) is None
    store.release()
    assert SeatStore().claim(lambda stored: True) == stored
