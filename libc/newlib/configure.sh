# What both of newlib's recipes start with: it makes the port, and configures it in build/.
# $CONFIG is the guest.cfg to compile with.

cat "$RECIPE"/patches/*.patch | patch -p1
mkdir newlib/libc/sys/riffle build
cp -R "$ROOT/libc/include/posix" newlib/libc/sys/riffle/include

# A script, because make would split a path that has spaces.
top=$PWD
cat >guest-cc <<END
#!/bin/sh
exec "$CLANG" --config="$CONFIG" "-ffile-prefix-map=$top/=" "\$@"
END
chmod +x guest-cc

(cd build && "$top/newlib/configure" --host=x86_64-riffle CC="$top/guest-cc" AR="$AR" CFLAGS= \
    --disable-multilib --disable-dependency-tracking --disable-newlib-supplied-syscalls \
    --disable-newlib-reent-check-verify --enable-newlib-mb --enable-newlib-io-c99-formats \
    --enable-newlib-io-long-long --enable-newlib-io-long-double --enable-newlib-io-pos-args)
