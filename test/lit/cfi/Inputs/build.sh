#!/bin/sh
# usage: build.sh OUTPUT PASS-OPTIONS CLANG-ARGUMENT...
# Builds a file's `int test(void)` for `place run`, with runtime.c around it.
inputs=$(dirname "$0")
output=$1
options=$2
shift 2
PASS_OPTIONS=$options exec sh "$inputs/../../Inputs/build-placed.sh" "$output" 1 \
    -fno-omit-frame-pointer -include "$inputs/runtime.c" "$@"
