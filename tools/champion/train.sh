#!/bin/sh
# Trains `champion` into this folder, on two cores. docs/train/training.md explains the runs.
set -eu
cd "$(dirname "$0")"

# run NAME [THREADS]
run() { furball train --config "$1.toml" --threads "${2:-1}" --out "$1.safetensors"; }

# exploiter PILOT NAME STEPS SEED
exploiter() {
    furball train --scenario duel --init "$1" --opponents "$1" --rewards turn_limit=0 --steps "$3" --seed "$4" \
        --threads 1 --out "$2.safetensors"
}

exploiter trained feint 5000000 0
run first 2

(run fast && run grav) &
other=$!
run duel
run dogfight &
dogfight=$!
wait $other
exploiter duel.safetensors duel-exploiter 4000000 7
run duel-2
wait $dogfight

(run wingman && run wingman-2) &
other=$!
run duel-3
exploiter duel-3.safetensors duel-3-exploiter 5000000 0
run duel-4
run merged
run escort
run furball
run dawn-patrol
wait $other

run student 2
furball train --scenario duel --opponents student.safetensors --rewards turn_limit=0 --steps 2500000 --seed 2 \
    --threads 1 --out student-exploiter.safetensors
run duel-5 2
run champion 2
