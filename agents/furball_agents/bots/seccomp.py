"""The seccomp filter of the sandbox, which refuses the system calls that would get past its other limits."""

import errno
import platform
import struct
from pathlib import Path

MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}  # a column below, and the AUDIT_ARCH
SOCKET = (41, 198)
REFUSED = {
    # The user's keyrings, which no namespace hides.
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    # Memory that is neither resident in a process nor in the capped file system.
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "shmget": (29, 194),
    "msgget": (68, 186),
    "semget": (64, 190),
    # It makes other calls, which this filter would not see.
    "io_uring_setup": (425, 425),
}
AF_VSOCK = 40  # it reaches a virtual machine's host from any network namespace
X32_CALLS = 0x40000000  # the same calls, under other numbers

# Classic BPF's instructions, the offsets of `struct seccomp_data`, and a filter's answers.
LOAD, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x15, 0x35, 0x06
NUMBER, ARCHITECTURE, FIRST_ARGUMENT = 0, 4, 16
ALLOW, REFUSE = 0x7FFF0000, 0x00050000 | errno.ENOSYS  # libraries then fall back, as on an older kernel


def with_filter(bubblewrap: list[str], scratch: Path) -> list[str]:
    """Add the filter to a bubblewrap command, by way of a file in `scratch`. Only MACHINES have one."""
    if platform.machine() not in MACHINES:
        return bubblewrap
    path = scratch / "seccomp.bpf"
    path.write_bytes(_program(*MACHINES[platform.machine()]))
    return ["/bin/sh", "-c", 'exec "$@" 9<"$0"', str(path), bubblewrap[0], "--seccomp", "9", *bubblewrap[1:]]


def _program(column: int, architecture: int) -> bytes:
    # An instruction is its code, how many to skip if true and if false, and its operand.
    refuse = RETURN, 0, 0, REFUSE
    steps = [(LOAD, 0, 0, ARCHITECTURE), (IF_EQUAL, 1, 0, architecture), refuse]
    steps += (LOAD, 0, 0, NUMBER), (IF_AT_LEAST, 0, 1, X32_CALLS), refuse
    for numbers in REFUSED.values():
        steps += (IF_EQUAL, 0, 1, numbers[column]), refuse
    steps += (
        (IF_EQUAL, 0, 3, SOCKET[column]),
        (LOAD, 0, 0, FIRST_ARGUMENT),
        (IF_EQUAL, 0, 1, AF_VSOCK),
        refuse,
    )
    return b"".join(struct.pack("=HBBI", *step) for step in [*steps, (RETURN, 0, 0, ALLOW)])
