#!/bin/sh
# usage: build-placed.sh OUTPUT SEED CLANG-ARGUMENT...
# Builds a program for `place run` in the steps that make a component's build. $PASS_OPTIONS holds
# more options for the passes.
set -e
output=$1
seed=$2
shift 2
flags="-O2 -fPIE -fvisibility=hidden -ffreestanding -fno-strict-aliasing -fno-stack-protector"
options="-riffle-placed -riffle-seed=$seed $PASS_OPTIONS"

clang $flags -flto -c "$@" -o "$output.bc"
[ -f "${START_OBJECT:=$output.start}" ] ||
    clang $flags -ffunction-sections -c "$(dirname "$0")/start.c" -o "$START_OBJECT"
ld.lld -pie --load-pass-plugin="$RIFFLE_PASS_PLUGIN" -mllvm -load="$RIFFLE_PASS_PLUGIN" \
    $(printf -- '-mllvm %s ' $options) --lto-obj-path="$output.o" --threads=1 \
    "$output.bc" "$START_OBJECT" -o /dev/null
ld.lld -r --unique --gc-sections --entry=_start --threads=1 "$output.o" "$START_OBJECT" -o "$output"
