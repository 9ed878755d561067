#!/bin/sh
# usage: structs.sh OUTPUT CLANG-ARGUMENT...
# Scans one file, and builds it with the struct layouts of $SEED, or of 1. $STRUCTS holds more
# arguments for the plugin. Prints the report, with one line for each struct.
set -e
output=$1
shift
compile() {
    clang -fplugin="$RIFFLE_CLANG_PLUGIN" -I"$(dirname "$0")/../../../interfaces" "$@"
}

compile -Xclang -plugin -Xclang riffle-scan -c "$@" -o "$output.facts"
compile -fplugin-arg-structs-facts="$output.facts" -fplugin-arg-structs-report="$output.json" \
    $(printf -- '-fplugin-arg-structs-%s ' seed="${SEED:-1}" $STRUCTS) "$@" -o "$output"
tr -d '\n' < "$output.json" | sed 's/},/\n/g'
