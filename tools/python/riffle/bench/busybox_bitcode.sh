# Runs the BusyBox port's recipe with a compiler that makes bitcode, and a linker that does nothing.
export CLANG="$PWD/bitcode-cc" LLD=true
cat >"$CLANG" <<'END'
#!/bin/sh
exec "$REAL_CLANG" -flto "$@"
END
chmod +x "$CLANG"

RECIPE=$ROOT/userland/ports/busybox
# The recipe's last part would replace the objects with those of httpd.
sed '/^configure httpd-features$/,$d' "$RECIPE/build.sh" >applets.sh
. ./applets.sh

cp applets/applets.o "$PREFIX"
find . -name lib.a | while read -r archive; do
    cp "$archive" "$PREFIX/$(echo "${archive#./}" | tr / -)"
done
