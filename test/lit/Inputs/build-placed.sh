#!/bin/sh
# usage: build-placed.sh OUTPUT SEED CLANG-ARGUMENT...
# Builds a program for `place run` in the steps that make a component's build. $PASS_OPTIONS holds
# more options for the passes.
set -e
output=$1
seed=$2
shift 2
flags="-O2 -fPIE -fvisibility=hidden -ffreestanding -fno-strict-aliasing -fno-stack-protector"
options="-riffle-seed=$seed $PASS_OPTIONS"

clang $flags -flto -c "$@" -o "$output.bc"
[ -f "${START_OBJECT:=$output.start}" ] ||
    clang $flags -ffunction-sections -c "$(dirname "$0")/start.c" -o "$START_OBJECT"
"$(dirname "$0")/../../../tools/place/link.sh" ld.lld "$RIFFLE_PASS_PLUGIN" "$output" --threads=1 \
    $(printf -- '-mllvm %s ' $options) "$output.bc" "$START_OBJECT" -- --threads=1 "$START_OBJECT"
