#!/bin/sh
# usage: compare-csmith.sh FOLDER FIRST-SEED COUNT
# Checks that COUNT Csmith programs, with every transformation and in three placements each, print
# what an ordinary build prints. Csmith's programs need not end: one that takes a second of CPU
# time in the ordinary build is passed over. A failure leaves its files in FOLDER.
set -e
inputs=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"
seed=$2
compared=0
randomized=0
source_flags="-w -I/usr/include/csmith program.c"

build_randomized() {
    SEED=$seed sh "$inputs/build-late.sh" randomized -include "$inputs/csmith.h" $source_flags >report
}

while [ "$compared" -lt "$3" ]; do
    # Packing and unions pin structs, so most programs go without. Every other one pads all calls.
    pinning=$([ $((seed % 4)) = 0 ] || echo --no-packed-struct --no-unions)
    export PASS_OPTIONS="$([ $((seed % 2)) = 0 ] || echo -riffle-pad-every-call -riffle-shift-all)"
    csmith --seed "$seed" --no-argc --max-funcs 5 $pinning --output program.c
    clang -O0 $source_flags -o ordinary
    if expected=$( (ulimit -t 1 && ./ordinary) 2>/dev/null); then
        expected=$(echo "$expected" | tr A-F a-f | sed 's/= //')
        build_randomized
        for placement in 1 2 3; do
            actual=$(ulimit -t 60 && place run randomized $placement) || actual="status $?"
            if [ "$actual" != "$expected" ]; then
                echo "seed $seed, placement $placement: $actual, not $expected" >&2
                exit 1
            fi
        done
        compared=$((compared + 1))
        randomized=$((randomized + $(grep -c '"randomized"' report || true)))
    fi
    seed=$((seed + 1))
done
echo "$compared programs agree, with $randomized structs randomized; the next seed is $seed"
