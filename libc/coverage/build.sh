# Builds the part of LLVM's profiling library that writes the .gcda files of `riffle cc --coverage`.
# tools/python/riffle/cc/llvm_libraries.py runs this on first use.

# So that no path has a space in it, or shows in the result.
ln -s "$SYSROOT" sysroot
for name in GCDAProfiling InstrProfilingUtil; do
    "$CLANG" --config=./sysroot/guest.cfg -O2 -w -D_GNU_SOURCE -DCOMPILER_RT_HAS_ATOMICS=1 \
        -DCOMPILER_RT_HAS_FCNTL_LCK=1 -DCOMPILER_RT_HAS_UNAME=1 -flto -ffat-lto-objects \
        -Icompiler-rt/include -c compiler-rt/lib/profile/$name.c
done
"$AR" qcsD "$PREFIX/libgcov.a" ./*.o
cp compiler-rt/LICENSE.TXT "$PREFIX"
