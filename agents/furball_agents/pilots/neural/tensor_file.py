"""The file format of policies and checkpoints: float32 safetensors, a versioned header and a checksum."""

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
from furball_agents.encoding.arrays import Floats
from furball_agents.encoding.layout import ACTION_VERSION, OBSERVATION_VERSION, RADIO_OBSERVATION_VERSION

# The environment and the version of its observations, for a file without the radio and for one with it.
ENVIRONMENTS = {False: ("Furball-v0", OBSERVATION_VERSION), True: ("Furball-v1", RADIO_OBSERVATION_VERSION)}

METADATA_KEY = "furball"  # only one, since safetensors writes several in no fixed order
MEGABYTE = 1 << 20

Tensors = dict[str, Floats]


class FileMetadata(msgspec.Struct, kw_only=True):
    """The base of what each kind of file stores in its header's `training` field."""

    KIND: ClassVar[str]
    VERSION: ClassVar[int]  # the newest; every earlier one is read too
    MAX_BYTES: ClassVar[int]

    def version(self) -> int:
        """Return the version to write: the oldest that has all that this file uses."""
        return self.VERSION

    def has_radio(self) -> bool:
        raise NotImplementedError


class FormatId(msgspec.Struct):
    """The fields of the header that every version of the format has."""

    kind: str
    version: int


class TensorFileHeader(FormatId):
    environment: str
    observation_version: int
    action_version: int
    rules_version: int
    sha256: str
    training: msgspec.Raw


M = TypeVar("M", bound=FileMetadata)


def write_tensors(path: Path, metadata: FileMetadata, tensors: Mapping[str, Floats]) -> None:
    """Write a file atomically, as the kind that `metadata` is of."""
    # safetensors silently scrambles an array that is not contiguous.
    packed = {name: np.ascontiguousarray(tensor, np.float32) for name, tensor in tensors.items()}
    versions = (metadata.version(), *ENVIRONMENTS[metadata.has_radio()], ACTION_VERSION, RULES_VERSION)
    training = msgspec.Raw(msgspec.json.encode(metadata))
    header = TensorFileHeader(metadata.KIND, *versions, _checksum(training, packed), training)
    write_atomically(path, save(packed, {METADATA_KEY: msgspec.json.encode(header).decode()}))


def read_tensors(path: Path, kind: type[M]) -> tuple[M, Tensors]:
    """Read and check a file of this kind. Raise PilotError if it is damaged or of another version."""
    try:
        if not path.is_file():
            raise file_error(path, "is not a file" if path.exists() else "does not exist")
        if path.stat().st_size > kind.MAX_BYTES:
            raise file_error(
                path, f"is larger than the {kind.MAX_BYTES // MEGABYTE} MB that a {kind.KIND} may be"
            )
        with safe_open(path, "numpy") as file:
            header = _read_header(path, (file.metadata() or {}).get(METADATA_KEY), kind)
            names = file.keys()
            if any(file.get_slice(name).get_dtype() != "F32" for name in names):
                raise file_error(path, "is damaged: it has numbers that are not float32")
            tensors = {name: file.get_tensor(name) for name in names}
        metadata = msgspec.json.decode(header.training, type=kind)
    except OSError as error:
        raise file_error(path, f"cannot be read: {error}") from error
    except (SafetensorError, msgspec.DecodeError, RecursionError) as error:
        raise file_error(path, f"is damaged, or is not a Furball {kind.KIND} ({error})") from error
    if _checksum(header.training, tensors) != header.sha256:
        raise file_error(path, "is damaged: it does not fit its checksum")
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise file_error(path, "has numbers that are not finite")
    return metadata, tensors


def file_error(path: Path, problem: str) -> PilotError:
    """Return the error for a file that cannot be used."""
    return PilotError(printable(f"{path} {problem}"))


def _read_header(path: Path, text: str | None, kind: type[FileMetadata]) -> TensorFileHeader:
    if text is None:
        advice = "a network from another library needs furball_agents.export_policy or PolicyPilot"
        raise file_error(path, f"was not written by furball train; {advice}")
    format_id = msgspec.json.decode(text, type=FormatId)
    if format_id.kind != kind.KIND:
        raise file_error(path, f"is a {format_id.kind:.40}, not a {kind.KIND}")
    if not 1 <= format_id.version < kind.VERSION:
        _check_version(path, "format", format_id.version, kind.VERSION)
    header = msgspec.json.decode(text, type=TensorFileHeader)
    nearest = min(max(header.observation_version, OBSERVATION_VERSION), RADIO_OBSERVATION_VERSION)
    _check_version(path, "observation", header.observation_version, nearest)
    _check_version(path, "action", header.action_version, ACTION_VERSION)
    return header


def _check_version(path: Path, what: str, found: int, known: int) -> None:
    if found != known:
        advice = "upgrade Furball" if found > known else "train it again"
        raise file_error(path, f"has {what} version {found}, and this Furball has version {known}: {advice}")


def _checksum(training: msgspec.Raw, tensors: Tensors) -> str:
    digest = hashlib.sha256(bytes(training))
    for name in sorted(tensors):
        digest.update(tensors[name].tobytes())
    return digest.hexdigest()
