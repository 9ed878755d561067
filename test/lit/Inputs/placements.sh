#!/bin/sh
# usage: placements.sh FILE
# Runs a program in 40 placements, and fails at the first that doesn't end with status 0.
for seed in $(seq 40); do
    place run "$1" "$seed" || { echo "placement $seed: status $?" >&2; exit 1; }
done
