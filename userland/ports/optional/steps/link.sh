# Links the programs of the port that compile.sh left in $COMPILED, with today's C library.
# tools/python/riffle/ports/building.py runs this.

cp -R "$COMPILED/root" "$PREFIX"
mkdir "$PREFIX/debug"
cd "$COMPILED/links"
find . -name '*.words' | xargs -r -P "$JOBS" -n 1 sh -ec '
    path=$(cat "${0%.words}.path")
    program=$PREFIX/debug/${path##*/}-$(basename "$0" .words)
    "$ROOT/tools/riffle" cc -g $PORT_LINK_OPTIONS "@$0" -o "$program"
    llvm-objcopy-19 --strip-debug "$program" "$PREFIX/root/$path"'
