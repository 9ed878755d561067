# The C library and the sysroot. newlib and the few parts of musl are built once and cached; our own
# files are built here. All of it ends up in sysroot/lib/libc.a, whose objects hold both native code
# and bitcode. See docs/porting.md.

set(newlib_source newlib newlib_3.3.0.orig.tar.gz
    58dd9e3eaedf519360d92d84205c3deef0b3fc286685d1c562e245914ef72c66)
set(newlib_patches newlib newlib_3.3.0-1.3+deb12u1.debian.tar.xz
    4a53556637c7d996f7e3ea8265f103e3855cebf1519b5977aa14815467332730)
set(musl_source musl musl_1.2.3.orig.tar.gz
    7d5b0b6062521e4627e099e4c9dc8248d32a30285e959b7eecaa780cf8cfd4a4)

set(headers "${RIFFLE_THIRD_PARTY}/newlib-headers")
set(newlib "${RIFFLE_THIRD_PARTY}/newlib")

riffle_third_party(NAME newlib-headers
    SOURCE ${newlib_source}
    SOURCE ${musl_source}
    SCRIPT newlib/headers.sh
    INPUTS include/posix newlib/headers.patch newlib/guest.cfg)

riffle_third_party(NAME newlib
    SOURCE ${newlib_source}
    SOURCE ${musl_source}
    SOURCE ${newlib_patches}
    SCRIPT newlib/library.sh
    INPUTS "${headers}" newlib/musl_glue.h newlib/plain_malloc.h
    ENVIRONMENT "HEADERS=${headers}" "CLANG=${RIFFLE_CLANG}" "AR=${RIFFLE_AR}"
    OUTPUTS newlib.a component.a
    DEPENDS third_party_newlib-headers "${headers}.stamp")

# Our headers are named first, so that the build sees a change to one at once.
add_library(libc_headers INTERFACE)
add_dependencies(libc_headers third_party_newlib-headers)
target_compile_definitions(libc_headers INTERFACE _GNU_SOURCE)
target_compile_options(libc_headers INTERFACE
    "-idirafter${CMAKE_CURRENT_SOURCE_DIR}/include/posix" "-idirafter${headers}/include")

file(GLOB sources CONFIGURE_DEPENDS
    ../lib/base/*.c ../lib/calls/*.[cS] heap/*.c posix/*.[cS] start/*.[cS] thread/*.[cS])
add_library(libc_own STATIC ${sources})
riffle_guest_target(libc_own)
target_compile_options(libc_own PRIVATE "$<$<COMPILE_LANGUAGE:C>:-flto;-ffat-lto-objects>")

execute_process(COMMAND "${RIFFLE_CLANG}" --rtlib=compiler-rt --print-libgcc-file-name
    OUTPUT_VARIABLE builtins OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT EXISTS "${builtins}")
    message(FATAL_ERROR "${builtins} is missing: run `apt-get install libclang-rt-19-dev`")
endif()

# No third-party code is built against these, so a change to one leaves the cached builds alone.
list(TRANSFORM RIFFLE_PUBLIC_FOLDERS APPEND /riffle/*.h OUTPUT_VARIABLE patterns)
file(GLOB riffle_headers CONFIGURE_DEPENDS ${patterns} include/sys/*.h)
add_custom_command(
    OUTPUT "${RIFFLE_SYSROOT}/lib/libc.a"
    BYPRODUCTS "${RIFFLE_SYSROOT}/lib/note.o"
    COMMAND ${RIFFLE_PYTHON} riffle.cc.sysroot "${RIFFLE_SYSROOT}" --standard "${headers}"
            --headers ${riffle_headers}
            --archives "$<TARGET_FILE:libc_own>" "${newlib}/newlib.a" "${builtins}"
    DEPENDS libc_own third_party_newlib "${newlib}/newlib.a" "${headers}.stamp" ${riffle_headers}
            "${PROJECT_SOURCE_DIR}/tools/python/riffle/cc/sysroot.py"
    COMMENT "Making the sysroot"
    VERBATIM)
add_custom_target(sysroot ALL DEPENDS "${RIFFLE_SYSROOT}/lib/libc.a")

add_library(libc_program INTERFACE)
add_dependencies(libc_program sysroot)
target_link_libraries(libc_program INTERFACE "${RIFFLE_SYSROOT}/lib/note.o" "${RIFFLE_SYSROOT}/lib/libc.a")

add_library(libc_for_components STATIC IMPORTED GLOBAL)
add_dependencies(libc_for_components third_party_newlib)
set_target_properties(libc_for_components PROPERTIES IMPORTED_LOCATION "${newlib}/component.a")
set(RIFFLE_LIBC_BITCODE libc_for_components "${builtins}" PARENT_SCOPE)
