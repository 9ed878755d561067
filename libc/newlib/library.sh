# Builds the parts of newlib that parts.mk names. $HEADERS is the result of headers.sh.
#
#   newlib.a      for programs. Each object holds native code and, for --asr, its own bitcode
#   component.a   bitcode of the plain allocator and the stateless routines, in general registers

CONFIG=$HEADERS/guest.cfg
. "$RECIPE/configure.sh"

cd build
cp "$RECIPE/parts.mk" .
ln -s "${BOUNDS%/*}" bounds # make would split a path that has spaces
common="-O2 -gline-tables-only -w -flto -fno-builtin -fno-strict-aliasing -fvisibility=hidden"
make -j"$JOBS" -f Makefile -f parts.mk program.a CFLAGS="$common -ffat-lto-objects --config=./bounds/${BOUNDS##*/}"
make -j"$JOBS" -f Makefile -f parts.mk component.a CFLAGS="$common -mgeneral-regs-only"
cp program.a "$PREFIX/newlib.a"
cp component.a "$PREFIX"
