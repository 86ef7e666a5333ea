"""Dice that follow from the match's secret. One turn's dice say nothing of the next turn's."""

import numpy as np
from numpy import uint64

from furball.jit import compiled, inlined
from furball.limits import MAX_AIRCRAFT, MAX_GROUND_UNITS
from furball.rules.state import Battle, DiceSecret, DiceStream

# SipHash's constants, and the last block of an 8-byte message.
SIP_0, SIP_1 = uint64(0x736F6D6570736575), uint64(0x646F72616E646F6D)
SIP_2, SIP_3 = uint64(0x6C7967656E657261), uint64(0x7465646279746573)
SIP_LAST_BLOCK, SIP_FINISH = uint64(8 << 56), uint64(0xFF)

# SplitMix64's constants.
GOLDEN_GAMMA = uint64(0x9E3779B97F4A7C15)
MIX_1, MIX_2 = uint64(0xBF58476D1CE4E5B9), uint64(0x94D049BB133111EB)

PILOT_SEED_TAG = 1 << 32  # past every turn number
HALF_WORD = uint64(32)

# Each unit and team has its own stream, so that what one rolls never shifts another's dice.
PRIVATE_STREAMS = MAX_AIRCRAFT + MAX_GROUND_UNITS
TEAM_STREAMS = PRIVATE_STREAMS + MAX_AIRCRAFT

SipState = tuple[uint64, uint64, uint64, uint64]


@compiled
def wrapping_add(a: uint64, b: uint64) -> uint64:
    """Add modulo 2**64. Uncompiled, `+` would warn of the overflow."""
    return uint64(np.add(a, b))


@compiled
def wrapping_multiply(a: uint64, b: uint64) -> uint64:
    return uint64(np.multiply(a, b))


@compiled
def rotate(word: uint64, bits: int) -> uint64:
    return (word << uint64(bits)) | (word >> uint64(64 - bits))


@inlined
def sip_rounds(v0: uint64, v1: uint64, v2: uint64, v3: uint64, rounds: int) -> SipState:
    for _ in range(rounds):
        v0, v2 = wrapping_add(v0, v1), wrapping_add(v2, v3)
        v1, v3 = rotate(v1, 13) ^ v0, rotate(v3, 16) ^ v2
        v0, v2 = wrapping_add(rotate(v0, 32), v3), wrapping_add(v2, v1)
        v1, v3 = rotate(v1, 17) ^ v2, rotate(v3, 21) ^ v0
        v2 = rotate(v2, 32)
    return v0, v1, v2, v3


@compiled
def siphash(secret: DiceSecret, message: uint64) -> uint64:
    """Return SipHash-2-4 of one little-endian 8-byte message."""
    v0, v1, v2, v3 = secret.low ^ SIP_0, secret.high ^ SIP_1, secret.low ^ SIP_2, secret.high ^ SIP_3
    for block in (message, SIP_LAST_BLOCK):
        v0, v1, v2, v3 = sip_rounds(v0, v1, v2, v3 ^ block, 2)
        v0 ^= block
    v0, v1, v2, v3 = sip_rounds(v0, v1, v2 ^ SIP_FINISH, v3, 4)
    return v0 ^ v1 ^ v2 ^ v3


@compiled
def draw(dice: DiceStream) -> uint64:
    """Return the next 64 bits of a SplitMix64 stream."""
    dice.state = wrapping_add(dice.state, GOLDEN_GAMMA)
    bits = wrapping_multiply(dice.state ^ (dice.state >> uint64(30)), MIX_1)
    bits = wrapping_multiply(bits ^ (bits >> uint64(27)), MIX_2)
    return bits ^ (bits >> uint64(31))


@compiled
def seed_dice(dice: DiceStream, key: uint64, stream: int) -> None:
    dice.state = key ^ uint64(stream) << HALF_WORD
    dice.state = draw(dice)


@compiled
def roll_die(dice: DiceStream, sides: int) -> int:
    return 1 + int(np.int64(((draw(dice) >> HALF_WORD) * uint64(sides)) >> HALF_WORD))


@inlined
def seed_turn_dice(battle: Battle) -> None:
    """Seed every stream of dice for this turn."""
    key = siphash(battle.secret, uint64(battle.turn))
    for index in range(battle.aircraft_count):
        seed_dice(battle.aircraft[index].turn.dice, key, index)
        seed_dice(battle.aircraft[index].turn.private_dice, key, PRIVATE_STREAMS + index)
    for index in range(battle.ground_count):
        seed_dice(battle.ground[index].turn.dice, key, MAX_AIRCRAFT + index)
    for index in range(battle.team_count):
        seed_dice(battle.teams[index].dice, key, TEAM_STREAMS + index)


@compiled
def pilot_seed(battle: Battle, seat: int) -> int:
    """Return a seed for a seat's pilot. It has 32 bits, which every language and library accepts."""
    return int(np.int64(siphash(battle.secret, uint64(PILOT_SEED_TAG + int(seat))) >> HALF_WORD))
