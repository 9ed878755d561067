# Builds libunwind, libc++abi and libc++ into one archive, with their headers. LLVM's own build
# would spend longer probing the system than it takes to say the answers here.
# tools/python/riffle/cc/llvm_libraries.py runs this on first use. See docs/cxx.md.

patch -p1 <"$RECIPE/futex.patch"
# While an exception is in flight its handler's address is kept, and an --asr program may move.
sed -i -e 's/reinterpret_cast<uintptr_t>(exception_header->catchTemp);/_Unwind_GetRegionStart(context) + &/' \
    -e 's/\(catchTemp = reinterpret_cast<void\*>(results.landingPad\)/\1 - _Unwind_GetRegionStart(context)/' \
    libcxxabi/src/cxa_personality.cpp
test "$(grep -c 'GetRegionStart.*catchTemp\|catchTemp.*GetRegionStart' libcxxabi/src/cxa_personality.cpp)" = 2
# No move can happen inside the unwinder, so one that is waiting gets its chance before each throw.
sed -i -e '1i extern "C" void __move_offer() noexcept;' -e 's/^ *_Unwind_RaiseException(/__move_offer(); &/' \
    libcxxabi/src/cxa_exception.cpp
grep -q '__move_offer(); *_Unwind_RaiseException' libcxxabi/src/cxa_exception.cpp
# An --asr program's unwind tables are unreadable while the unwinder doesn't use them.
cp "$RECIPE/tables.h" libunwind/src
sed -i -e '1i #include "tables.h"' -e 's/co->\(setInfoBasedOnIPRegister\|step\)(/(OpenTables(), co)->\1(/' \
    libunwind/src/libunwind.cpp
test "$(grep -c 'OpenTables()' libunwind/src/libunwind.cpp)" = 4
sed -i -e '1i #include "tables.h"' -e 's/^  __unw_getcontext(&uc);/__tables_open(\&uc); &/' \
    libunwind/src/UnwindLevel1.c
test "$(grep -c '__tables_open' libunwind/src/UnwindLevel1.c)" = 3
# So that no path has a space in it, or shows in the result.
ln -s "$SYSROOT" sysroot
mkdir -p libc/heap objects
cp "$ROOT/libc/heap/family.h" libc/heap
cp "$RECIPE/landing.c" libunwind/src
cp "$RECIPE/new.cpp" libcxx/src/new.cpp # ours, which tells the heap how each object was made

cp -R libcxx/include include
rm include/CMakeLists.txt include/__config_site.in
cp "$RECIPE/config_site.h" include/__config_site
cp libcxx/vendor/llvm/default_assertion_handler.in include/__assertion_handler
cp libcxxabi/include/*.h libunwind/include/*.h include
rm libcxx/src/filesystem/int128_builtins.cpp # the C library has them
rm libcxxabi/src/cxa_noexception.cpp libcxxabi/src/stdlib_new_delete.cpp

common="--config=./sysroot/guest.cfg -O2 -w -DNDEBUG -D_GNU_SOURCE -funwind-tables"
common="$common -ftls-model=local-exec -fvisibility=hidden"
cxx="$common --config=./sysroot/bounds.cfg -std=c++23 -stdlib++-isystem include -I. -Ilibcxx/src -D_LIBCPP_BUILDING_LIBRARY"
cxx="$cxx -D_LIBCPP_REMOVE_TRANSITIVE_INCLUDES"
abi="$cxx -D_LIBCXXABI_BUILDING_LIBRARY -DHAS_THREAD_LOCAL -DHAVE___CXA_THREAD_ATEXIT_IMPL"
unwind="$common -Ilibunwind/include -D_LIBUNWIND_IS_BAREMETAL -D_LIBUNWIND_IS_NATIVE_ONLY"
# Bitcode beside the native code lets --asr randomize the library with the program.
both="-flto -ffat-lto-objects"

# An --asr program can move native code that has no jump table, and is described at each instruction.
native="-fno-jump-tables -fasynchronous-unwind-tables"

# compile OPTIONS FILE...: prints a line of the compiler's arguments for each file.
compile() {
    options=$1
    shift
    for file in $(ls -S "$@"); do
        echo "$options -c $file -o objects/$(echo "$file" | tr / -).o"
    done
}

{
    compile "$cxx $both -DLIBCXX_BUILDING_LIBCXXABI" libcxx/src/*.cpp libcxx/src/ryu/*.cpp \
        libcxx/src/filesystem/*.cpp
    # It only names the exception that ends a program, and would be most of a small one's link.
    compile "$abi $native" libcxxabi/src/cxa_demangle.cpp
    compile "$abi $both" $(ls libcxxabi/src/*.cpp | grep -v cxa_demangle)
    # The unwinder counts on having frames of its own, so no link may inline it. It uses its
    # locals after it has closed those of all the frames that it leaves, so they have no bounds.
    compile "$unwind $native -fno-exceptions -fno-rtti" libunwind/src/libunwind.cpp
    compile "$unwind $native -fexceptions" libunwind/src/UnwindLevel1*.c libunwind/src/landing.c
    compile "$unwind -D__libunwind_Registers_x86_64_jumpto=__load_registers" \
        libunwind/src/UnwindRegisters*.S
    # For a std::atomic of more than eight bytes.
    compile "$common $native -D_LIBATOMIC_USE_PTHREAD" compiler-rt/lib/builtins/atomic.c
} | xargs -P "$JOBS" -L 1 "$CLANG"

"$AR" qcsD "$PREFIX/libc++.a" objects/*.o
mv include "$PREFIX"
cp libcxx/LICENSE.TXT "$PREFIX"
