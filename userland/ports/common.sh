# What every port's recipe starts with. It sets $CC to a compiler for the guest, which can't link.

# A script, because make would split a path that has spaces.
CC=$(dirname "$PREFIX")/guest-cc
cat >"$CC" <<'END'
#!/bin/sh
exec "$CLANG" --config="$HEADERS/guest.cfg" ${BOUNDS:+"--config=$BOUNDS"} \
    "-ffile-prefix-map=$TOP/=" "$@" -O2 -gline-tables-only -fno-strict-aliasing -w
END
chmod +x "$CC"
export TOP="$PWD"
# For the same reason, and so that no path of the builder's shows in the line tables.
ln -s "$HEADERS" .riffle
export HEADERS="$TOP/.riffle"
mkdir -p "$PREFIX/root/bin"

# debian_patches NAME...: applies those of Debian's patches, from the port's second source.
debian_patches() {
    for name; do
        tar -xOf "$SOURCE_2" "debian/patches/$name.patch" >"$TOP/debian.patch"
        patch -p1 <"$TOP/debian.patch"
    done
}

# program OBJECT-OR-ARCHIVE...: makes them the port's result.
program() {
    "$LLD" -r --unique -u main "$@" -o "$PREFIX/program.o"
}

# program_from_folder OPTION...: compiles every C file of the current folder into the result. The
# sources and the options are kept in $PREFIX/source, for building the program in other ways.
program_from_folder() {
    mkdir "$PREFIX/source"
    cp ./*.[ch] "$PREFIX/source"
    printf '%s\n' "$@" >"$PREFIX/source/options"
    ls -S ./*.c | xargs -P "$JOBS" -n 1 "$CC" "$@" -c
    program ./*.o
}

# other_names PROGRAM NAME...: links to the program in /bin.
other_names() {
    target=$1
    shift
    for name; do
        ln -s "$target" "$PREFIX/root/bin/$name"
    done
}
