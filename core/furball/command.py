"""What a seat asks of its teammates by radio. docs/play/radio.md says what each command means."""

from typing import Literal, get_args

import msgspec

from furball.errors import IllegalCommand
from furball.order import Id

Kind = Literal["attack", "cover", "form-up", "engage", "break-off"]
KINDS: tuple[str, ...] = get_args(Kind)
NO_COMMAND = "none"  # where the kinds are listed with the lack of any


class Command(msgspec.Struct, frozen=True):
    """A standing command for the teammate `to`, or for the whole team. Only "attack" has a `target`."""

    kind: Kind
    to: Id | None
    target: Id | None


def checked_command(kind: object, to: object, target: object) -> Command:
    """Make a command, checking its types. `Game.command` says whether it is legal."""
    try:
        return msgspec.convert({"kind": kind, "to": to, "target": target}, Command)
    except msgspec.ValidationError as error:
        choices = f"; the choices are {', '.join(KINDS)}" if str(error).endswith("`$.kind`") else ""
        raise IllegalCommand(f"malformed command: {str(error)[:200]}{choices}") from error
