#!/bin/bash
# usage: link.sh LLD PASS-PLUGIN [--unload-unwind-tables] OUTPUT WHOLE-ARGUMENT... -- NATIVE-ARGUMENT...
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
shift 2
unloads_tables=false
if [ "$1" = --unload-unwind-tables ]; then
    unloads_tables=true
    shift
fi
output=$1
shift
whole=()
while [ "$1" != -- ]; do
    whole+=("$1")
    shift
done
shift

tools=$(dirname -- "$(realpath -- "$(command -v -- "$lld")")")
generated=$output.lto.o # relocatable.ld knows it by this ending
script=$output.tables.ld
rm -f -- "$generated"
trap 'rm -f -- "$generated" "$script"' EXIT
common=(-melf_x86_64 -static --entry=_start --gc-sections -znostart-stop-gc)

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
    # Unwind tables that are only for moves are not loaded, and so keep no function from the link.
    if $unloads_tables; then
        "$tools/llvm-objcopy" --set-section-flags=.eh_frame=readonly "$generated"
    fi
fi
relocatable=("$lld" "${common[@]}" -r --unique "--script=${0%/*}/relocatable.ld" "$@" -o "$output")
"${relocatable[@]}"

# A table from __start_NAME to __stop_NAME must move as a whole, so its sections are joined into one.
# The few files that have such a table are linked again for that.
tables=$("$tools/llvm-nm" --undefined-only --just-symbol-name --quiet "$output" |
    sed -nE 's/^__(start|stop)_([A-Za-z_][A-Za-z0-9_]*)$/\2/p' | sort -u)
if [ -n "$tables" ]; then # a weak reference may have no section, and then stays null
    tables=$("$tools/llvm-objdump" --section-headers "$output" | awk '{ print $2 }' |
        grep -Fx -- "$tables" | sort -u)
fi
if [ -n "$tables" ]; then
    for name in $tables; do
        echo "SECTIONS { \"$name\" 0 : { PROVIDE_HIDDEN(__start_$name = .); KEEP(*(\"$name\"))"
        echo "                           PROVIDE_HIDDEN(__stop_$name = .); } }"
    done >"$script"
    "${relocatable[@]}" "--script=$script"
fi
