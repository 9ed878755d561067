# Runs a port's recipe under `riffle env`, in its unpacked source, and keeps what it installs.
# tools/python/riffle/ports/building.py runs this.

result=$PREFIX
unset PREFIX # many a Makefile would take it for its own
export DESTDIR="$result/root" RIFFLE_KEPT_LINKS="$result/../records" MAKEFLAGS="-j$JOBS"
export CFLAGS="-O2 -gline-tables-only" CXXFLAGS="-O2 -gline-tables-only"
mkdir "$DESTDIR" "$RIFFLE_KEPT_LINKS"

set --
IFS=:
for prefix in $PORT_PREFIXES; do
    set -- "$@" --prefix "$prefix"
done
unset IFS

"$ROOT/tools/riffle" env "$@" sh -ec '
    CC="$CC${PORT_CC_OPTIONS:+ $PORT_CC_OPTIONS}" CXX="$CXX${PORT_CC_OPTIONS:+ $PORT_CC_OPTIONS}"
    eval "$PORT_SCRIPT"'
rm -rf "$DESTDIR/usr/share/doc" "$DESTDIR/usr/share/info" "$DESTDIR/usr/share/man"
PYTHONPATH="$ROOT/tools/python" /usr/bin/python3 -m riffle.ports.links \
    "$RIFFLE_KEPT_LINKS" "$DESTDIR" "$result/links"
