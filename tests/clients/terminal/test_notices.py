from furball.protocol import Said
from furball_clients.terminal.notices import chat_line


def test_a_line_of_chat_has_nothing_that_a_terminal_obeys():
    said = Said(match="1-a", number=1, speaker="\x07", name="\x1b[2J", to="\r", text="a\nb\x9b")
    assert chat_line(said).plain.isprintable()


def test_no_name_gives_a_guests_line_the_mark_of_a_tokens_holder():
    def line(name, verified):
        return chat_line(Said(match="1-a", number=1, name=name, verified=verified, to="all", text="hi")).plain

    assert line("ann", True) == "✓ ann (watching): hi"
    assert line("✓√✔ Zoë", False) == "· ??? Zoë (watching): hi"
