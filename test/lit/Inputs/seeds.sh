#!/bin/sh
# usage: seeds.sh COMMAND
# Runs a shell command with $SEED at 1, 2, 3 and 1 again. It must succeed and print the same for
# the same seed, but not the same for all. Prints what the first run printed.
set -e
first=$(SEED=1 sh -ec "$1")
second=$(SEED=2 sh -ec "$1")
third=$(SEED=3 sh -ec "$1")
again=$(SEED=1 sh -ec "$1")
printf '%s\n' "$first"
if [ "$first" != "$again" ]; then
    echo "one seed gave two results" >&2
    exit 1
fi
if [ "$first" = "$second" ] && [ "$first" = "$third" ]; then
    echo "three seeds gave one result" >&2
    exit 1
fi
