#!/bin/bash
# usage: link.sh LLD PASS-PLUGIN OUTPUT WHOLE-ARGUMENT... -- NATIVE-ARGUMENT...
#
# Links a file for the placer: the kernel, a component, an --asr program, or a lit test's program.
#
# `-r` alone would keep every symbol visible, and so defeat LTO. Hence a whole link first, in which
# the passes run, and of which only the generated object is kept. A relocatable link then joins
# that to the native code. Both lists are lld's arguments: the first names every input and the
# passes' options, and the second the native inputs again.
set -eu

lld=$1
plugin=$2
output=$3
shift 3
whole=()
while [ "$1" != -- ]; do
    whole+=("$1")
    shift
done
shift

generated=$output.lto.o # relocatable.ld knows it by this ending
rm -f -- "$generated"
trap 'rm -f -- "$generated"' EXIT
common=(-melf_x86_64 -static --entry=_start --gc-sections)

# A widened load may cross the end of a heap object, which exact bounds would catch.
# gdb 13 misreads DWARF 5 where one file's function was inlined into another's.
# Riffle's passes are loaded last, so that they randomize what another plugin adds.
"$lld" "${common[@]}" -pie -znotext "--lto-obj-path=$generated" \
    -mllvm -x86-promote-anyext-load=false -mllvm -dwarf-version=4 \
    -mllvm "-load=$plugin" -mllvm -riffle-placed \
    "${whole[@]}" "--load-pass-plugin=$plugin" -o /dev/null

# With no bitcode among the inputs, nothing is generated.
if [ -e "$generated" ]; then
    set -- "$generated" "$@"
fi
"$lld" "${common[@]}" -r --unique "--script=${0%/*}/relocatable.ld" "$@" -o "$output"
