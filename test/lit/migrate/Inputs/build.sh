# build.sh OUTPUT SEED [FLAG or SOURCE]...
# Builds the cases into an instance for the host, with the struct layouts of that seed.
set -e
output=$1 seed=$2
shift 2
inputs=$(dirname "$0")
root=$(cd "$inputs/../../../.." && pwd)
side_file=$root/runtime/libc.state
mkdir -p "$output.objects"
cd "$output.objects"

compile() {
    clang -std=gnu17 -O2 -g -fPIC -fvisibility=hidden -fno-strict-aliasing -mgeneral-regs-only \
        -mllvm=-x86-promote-anyext-load=false -ffile-prefix-map="$root/=" \
        -I"$root" -I"$root/interfaces" -I"$root/lib/include" -I"$root/runtime/include" -c "$@"
}

compile_with_metadata() {
    compile -flto -fplugin="$RIFFLE_CLANG_PLUGIN" -fplugin-arg-riffle_heap_types-on \
        -fplugin-arg-riffle_heap_types-side-file="$side_file" \
        -fplugin="$RIFFLE_PASS_PLUGIN" -fpass-plugin="$RIFFLE_PASS_PLUGIN" \
        -mllvm=-riffle-metadata -mllvm=-riffle-side-file="$side_file" "$@"
}

# What does not depend on the seed is compiled once for each test.
shared=$(dirname "$output")/shared
if [ ! -d "$shared" ]; then
    mkdir "$shared"
    (
        cd "$shared"
        compile_with_metadata "$root"/lib/migrate/*.c "$root"/lib/migrate/update/*.c \
            "$root"/lib/base/format.c \
            "$root"/lib/base/random.c "$inputs/${INSTANCE-instance.c}"
        compile -fno-builtin "$inputs/allocator.c" "$root/lib/base/memory.c"
    )
fi

compile -fplugin="$RIFFLE_CLANG_PLUGIN" -Xclang -plugin -Xclang riffle-scan "$@"
cat ./*.o > facts
compile_with_metadata -fplugin-arg-structs-facts=facts -fplugin-arg-structs-seed="$seed" \
    -fplugin-arg-structs-pin-folder=/usr -fplugin-arg-structs-pin-folder="$root/lib" \
    -fplugin-arg-structs-pin-folder="$root/interfaces" ${AMBIGUOUS--fplugin-arg-structs-distinct-addresses} "$@"
ld.lld -shared --load-pass-plugin="$RIFFLE_PASS_PLUGIN" -mllvm -load="$RIFFLE_PASS_PLUGIN" \
    -mllvm -x86-promote-anyext-load=false -mllvm -riffle-metadata \
    -mllvm -riffle-side-file="$side_file" -mllvm -riffle-side-file="$inputs/host.state" \
    ./*.o "$shared"/*.o -o "$output"
