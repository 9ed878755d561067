# Makes the one folder of standard headers: newlib's, those of musl's families, and ours over both.
# $SOURCE_1 is newlib, and $SOURCE_2 is musl.

CONFIG=$RECIPE/guest.cfg
. "$RECIPE/configure.sh"

include=$PREFIX/include
cp -R newlib/libc/include "$include"
cp build/newlib.h build/_newlib_version.h "$include"

# A configure script takes a header as a promise, so none stays without its functions, and no
# declaration without its definition. Clang has its own <stdatomic.h> and <tgmath.h>.
(
    cd "$include"
    rm -r _syslist.h argz.h devctl.h envlock.h envz.h fastmath.h ieeefp.h ndbm.h regdef.h rpc \
        stdatomic.h tgmath.h unctrl.h utmp.h
    cd machine
    rm _arc4random.h fastmath.h ieee.h malloc.h setjmp.h setjmp-dj.h termios.h
    cd ../sys
    rm _tz_structs.h custom_file.h endian.h fenv.h iconvnls.h
)
python3 "$RECIPE/undeclare.py" "$RECIPE/undeclared" "$include"

mkdir musl
tar -xf "$SOURCE_2" -C musl --strip-components=1
cat "$RECIPE"/../musl/patches/*.patch | patch -d musl -p1
for header in $(grep -v '^#' "$RECIPE/../musl/families" | grep -o '<[a-z_/]*\.h>' | tr -d '<>'); do
    install -D -m 644 "musl/include/$header" "$include/$header"
done

cp -R "$ROOT/libc/include/posix/." "$include"
cp musl/arch/x86_64/bits/fenv.h "$include/bits"
cp "$RECIPE/guest.cfg" "$PREFIX"
