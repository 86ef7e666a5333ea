"""What policies and checkpoints share: float32 safetensors with a versioned header and a checksum."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar, TypeVar

import msgspec
import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from furball import RULES_VERSION, PilotError
from furball.files import write_atomically
from furball.text import printable
from furball_agents.envs.spaces import Floats

# Raise one when a number of the observation, or a choice of the action, changes its place or meaning.
OBSERVATION_VERSION = 1
ACTION_VERSION = 1
ENVIRONMENT = "Furball-v0"

METADATA_KEY = "furball"  # only one, since safetensors writes several in no fixed order
MEGABYTE = 1 << 20

Tensors = dict[str, Floats]


class Contents(msgspec.Struct, kw_only=True):
    """What a kind of file says of itself."""

    KIND: ClassVar[str]
    VERSION: ClassVar[int]
    MAX_BYTES: ClassVar[int]


class Stamp(msgspec.Struct):
    """The part of the header that every version has."""

    kind: str
    version: int


class Header(Stamp):
    environment: str
    observation_version: int
    action_version: int
    rules_version: int
    sha256: str
    training: msgspec.Raw


C = TypeVar("C", bound=Contents)


def write_tensors(path: Path, contents: Contents, tensors: Mapping[str, Floats]) -> None:
    # safetensors silently scrambles an array that is not contiguous.
    packed = {name: np.ascontiguousarray(tensor, np.float32) for name, tensor in tensors.items()}
    versions = (contents.VERSION, ENVIRONMENT, OBSERVATION_VERSION, ACTION_VERSION, RULES_VERSION)
    training = msgspec.Raw(msgspec.json.encode(contents))
    header = Header(contents.KIND, *versions, _checksum(training, packed), training)
    write_atomically(path, save(packed, {METADATA_KEY: msgspec.json.encode(header).decode()}))


def read_tensors(path: Path, kind: type[C]) -> tuple[C, Tensors]:
    try:
        if not path.is_file():
            raise refusal(path, "is not a file" if path.exists() else "does not exist")
        if path.stat().st_size > kind.MAX_BYTES:
            raise refusal(
                path, f"is larger than the {kind.MAX_BYTES // MEGABYTE} MB that a {kind.KIND} may be"
            )
        with safe_open(path, "numpy") as file:
            header = _read_header(path, (file.metadata() or {}).get(METADATA_KEY), kind)
            names = file.keys()
            if any(file.get_slice(name).get_dtype() != "F32" for name in names):
                raise refusal(path, "is damaged: it has numbers that are not float32")
            tensors = {name: file.get_tensor(name) for name in names}
        contents = msgspec.json.decode(header.training, type=kind)
    except OSError as error:
        raise refusal(path, f"cannot be read: {error}") from error
    except (SafetensorError, msgspec.DecodeError, RecursionError) as error:
        raise refusal(path, f"is damaged, or is not a Furball {kind.KIND} ({error})") from error
    if _checksum(header.training, tensors) != header.sha256:
        raise refusal(path, "is damaged: it does not fit its checksum")
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise refusal(path, "has numbers that are not finite")
    return contents, tensors


def refusal(path: Path, problem: str) -> PilotError:
    return PilotError(printable(f"{path} {problem}"))


def _read_header(path: Path, text: str | None, kind: type[Contents]) -> Header:
    if text is None:
        advice = "a network from another library flies through furball_agents.PolicyPilot"
        raise refusal(path, f"was not written by furball train; {advice}")
    stamp = msgspec.json.decode(text, type=Stamp)
    if stamp.kind != kind.KIND:
        raise refusal(path, f"is a {stamp.kind:.40}, not a {kind.KIND}")
    _check_version(path, "format", stamp.version, kind.VERSION)
    header = msgspec.json.decode(text, type=Header)
    _check_version(path, "observation", header.observation_version, OBSERVATION_VERSION)
    _check_version(path, "action", header.action_version, ACTION_VERSION)
    return header


def _check_version(path: Path, what: str, found: int, known: int) -> None:
    if found != known:
        advice = "upgrade Furball" if found > known else "train it again"
        raise refusal(path, f"has {what} version {found}, and this Furball has version {known}: {advice}")


def _checksum(training: msgspec.Raw, tensors: Tensors) -> str:
    digest = hashlib.sha256(bytes(training))
    for name in sorted(tensors):
        digest.update(tensors[name].tobytes())
    return digest.hexdigest()
