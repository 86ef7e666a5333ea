#!/bin/sh
# Trains `champion` into this folder, on two cores. docs/train/training.md explains the stages.
set -eu
cd "$(dirname "$0")"

stage() { furball train --config "$1.toml" --threads 1 --out "$1.safetensors"; }

# exploiter PILOT NAME STEPS SEED
exploiter() {
    furball train --scenario duel --init "$1" --opponents "$1" --rewards turn_limit=0 --steps "$3" --seed "$4" \
        --threads 1 --out "$2.safetensors"
}

exploiter trained feint 5000000 0 &
other=$!
stage first
wait $other

stage fast &
other=$!
stage duel
stage dogfight
wait $other

exploiter duel.safetensors duel-exploiter 4000000 7
stage duel-again

stage wingman &
other=$!
stage merged
wait $other

stage champion
