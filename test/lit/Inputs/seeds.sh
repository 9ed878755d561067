#!/bin/sh
# usage: seeds.sh COMMAND
# Runs a shell command with $SEED at 1, 2, 3 and 1 again. It must succeed and print the same for
# the same seed, but not the same for all. Prints what the first run printed.
# Each way of failing has a message of its own, for a negative control to check.
set -e
command=$1

fail() {
    echo "$1" >&2
    exit 1
}

run() {
    output=$(SEED=$1 bash -o pipefail -ec "$command") || fail "seed $1 gave status $?"
    [ -n "$output" ] || fail "seed $1 gave no output"
    printf '%s\n' "$output"
}

first=$(run 1)
second=$(run 2)
third=$(run 3)
again=$(run 1)
printf '%s\n' "$first"
[ "$first" = "$again" ] || fail "one seed gave two results"
[ "$first" != "$second" ] || [ "$first" != "$third" ] || fail "three seeds gave one result"
