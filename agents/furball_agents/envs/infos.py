"""The parts of an `info`, in forms that both people and the converters to tensors can read.

Gymnasium's `NumpyToTorch` walks through dicts and tuples. TorchRL's `PettingZooWrapper` calls
`torch.as_tensor` on each value, and takes no key that the first `info` lacked.
"""

from typing import Any

import numpy as np
from gymnasium.wrappers.array_conversion import array_conversion
from numpy.typing import NDArray

from furball import Result


@array_conversion.register(Result)
def _keep_result(result: Result, *_: object, **__: object) -> Result:
    """Let a `Result`, which is mostly names, pass unchanged through `NumpyToTorch` and its kin."""
    return result


class FlatTensor:
    """A container that array libraries read, through DLPack, as one flat array."""

    def flat(self) -> NDArray[Any]:
        raise NotImplementedError

    def __dlpack__(self, **options: Any) -> Any:
        return self.flat().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.flat().__dlpack_device__()


class HeadMasks(FlatTensor, tuple[NDArray[np.int8], ...]):
    """A mask for each head, as `MultiDiscrete.sample` takes them. As a tensor it is the flat mask."""

    def flat(self) -> NDArray[np.int8]:
        return np.concatenate(self)


class TermValues(FlatTensor, dict[str, float]):
    """Each reward term's value by name. As a tensor it has the values, in the same order."""

    def flat(self) -> NDArray[np.float32]:
        return np.array(list(self.values()), np.float32)


class LastAgentInfo(dict[str, Any]):
    """An agent's last `info`. Only `items()`, which TorchRL turns into tensors, leaves out its `result`."""

    def items(self) -> Any:
        return {key: self[key] for key in self if key != "result"}.items()

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies and pickles of a dict are otherwise made from `items()`."""
        return type(self), (dict(self),)
