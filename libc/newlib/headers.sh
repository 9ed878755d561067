# Makes the one folder of standard headers: newlib's, a few of musl's, and ours over both.
# $SOURCE_1 is newlib, and $SOURCE_2 is musl.

patch -p1 <"$RECIPE/headers.patch"
cp -R newlib/libc/include "$PREFIX/include"
cp newlib/libc/machine/x86_64/sys/fenv.h "$PREFIX/include/sys"

mkdir musl
tar -xf "$SOURCE_2" -C musl --strip-components=1
for header in err fnmatch ftw getopt glob regex sysexits; do
    sed -e 's|<bits/alltypes.h>|<sys/types.h>|' \
        -e 's|^#define __NEED_regoff_t|typedef long regoff_t;|' \
        -e '/^#define [a-z]*64/d' \
        "musl/include/$header.h" >"$PREFIX/include/$header.h"
done

cp -R "$ROOT/libc/include/posix/." "$PREFIX/include"
cp "$RECIPE/guest.cfg" "$PREFIX"

# A configure script takes a header as a promise, so none stays without its functions. Clang has
# its own <stdatomic.h> and <tgmath.h>.
cd "$PREFIX/include"
rm -r argz.h devctl.h envz.h iconv.h ndbm.h regdef.h rpc stdatomic.h tgmath.h \
    utmp.h wordexp.h
