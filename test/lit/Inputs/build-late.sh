#!/bin/sh
# usage: build-late.sh OUTPUT CLANG-ARGUMENT...
# Scans one file, and builds it for `place run` with late-bound structs. $STRUCTS holds more arguments
# for the plugin. Prints the report, with one line for each struct.
set -e
output=$1
shift
inputs=$(dirname "$0")
set -- -fplugin="$RIFFLE_CLANG_PLUGIN" -idirafter "$inputs" -I"$inputs/../../../interfaces" "$@"

clang -Xclang -plugin -Xclang riffle-scan -c "$@" -o "$output.facts"
sh "$inputs/build-placed.sh" "$output" "${SEED:-1}" -g -fpass-plugin="$RIFFLE_PASS_PLUGIN" "$@" \
    -fplugin-arg-structs-facts="$output.facts" -fplugin-arg-structs-report="$output.json" \
    $(printf -- '-fplugin-arg-structs-%s ' late-bound $STRUCTS)
tr -d '\n' < "$output.json" | sed 's/},/\n/g'
