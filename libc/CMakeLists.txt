# The C library and the sysroot. newlib and musl's families are built once and cached; our own
# files are built here. All of it ends up in sysroot/lib/libc.a, whose objects hold both native code
# and bitcode. See docs/libc.md.

set(newlib_source newlib newlib_4.5.0.20241231.orig.tar.gz
    33f12605e0054965996c25c1382b3e463b0af91799001f5bb8c0630f2ec8c852)
set(musl_source musl musl_1.2.5.orig.tar.gz
    a9a118bbe84d8764da0ea0d28b3ab3fae8477fc7e4085d90102b8596fc7c75e4)
set(musl_patches musl musl_1.2.5-3.1~deb13u1.debian.tar.xz
    46fdfb271edc2f035d8d4063ff2e299734409693e781e69e4b77e0a9a495072e)

set(headers "${RIFFLE_THIRD_PARTY}/newlib-headers")
set(newlib "${RIFFLE_THIRD_PARTY}/newlib")
set(musl "${RIFFLE_THIRD_PARTY}/musl")
set(tools "CLANG=${RIFFLE_CLANG}" "AR=${RIFFLE_AR}")
set(bounds "${RIFFLE_BOUNDS_CONFIG}" "${RIFFLE_BOUNDS_PLUGIN}")

riffle_third_party(NAME newlib-headers
    SOURCE ${newlib_source}
    SOURCE ${musl_source}
    SCRIPT newlib/headers.sh
    INPUTS include/posix newlib/configure.sh newlib/guest.cfg newlib/patches newlib/undeclare.py
           newlib/undeclared musl/families musl/patches
    ENVIRONMENT ${tools})

riffle_third_party(NAME newlib
    SOURCE ${newlib_source}
    SCRIPT newlib/library.sh
    INPUTS "${headers}" newlib/configure.sh newlib/parts.mk newlib/patches newlib/plain_malloc.h
           ${RIFFLE_BOUNDS_INPUTS}
    ENVIRONMENT "HEADERS=${headers}" "BOUNDS=${RIFFLE_BOUNDS_CONFIG}" ${tools}
    OUTPUTS newlib.a component.a
    DEPENDS bounds_plugin third_party_newlib-headers "${headers}.stamp")

riffle_third_party(NAME musl
    SOURCE ${musl_source}
    SOURCE ${musl_patches}
    SCRIPT musl/library.sh
    INPUTS "${headers}" musl/families musl/internal musl/patches ${RIFFLE_BOUNDS_INPUTS}
    ENVIRONMENT "HEADERS=${headers}" "BOUNDS=${RIFFLE_BOUNDS_CONFIG}" ${tools}
    OUTPUTS musl.a
    DEPENDS bounds_plugin third_party_newlib-headers "${headers}.stamp")

# Our headers are named first, so that the build sees a change to one at once.
add_library(libc_headers INTERFACE)
add_dependencies(libc_headers third_party_newlib-headers)
target_compile_definitions(libc_headers INTERFACE _GNU_SOURCE)
target_compile_options(libc_headers INTERFACE
    "-idirafter${CMAKE_CURRENT_SOURCE_DIR}/include/posix" "-idirafter${headers}/include")

file(GLOB sources CONFIGURE_DEPENDS
    ../lib/base/*.c ../lib/calls/*.[cS] heap/*.c posix/*.[cS] start/*.[cS] thread/*.[cS]
    calendar/*.c check/*.c maths/*.c report/*.c stdio/*.c text/*.c undefined/*.c)
add_library(libc_own STATIC ${sources})
riffle_guest_target(libc_own)
riffle_bound_buffers(libc_own)
target_compile_options(libc_own PRIVATE "$<$<COMPILE_LANGUAGE:C>:-flto;-ffat-lto-objects>")
# These are the functions that the compiler has built in, and it would call one from itself.
file(GLOB sources CONFIGURE_DEPENDS maths/*.c stdio/*.c text/*.c)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -fno-builtin)
# Every program links these, and few ever run them.
file(GLOB sources CONFIGURE_DEPENDS check/*.c report/*.c)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -Os)

# For --cfi: the assembly that a program starts, waits and jumps in, with a shadow stack.
add_library(libc_guarded STATIC
    guarded/enable.c ../lib/calls/trap.S posix/setjmp.S start/entry.S thread/cancellable.S)
riffle_guest_target(libc_guarded)
target_compile_options(libc_guarded PRIVATE -DRIFFLE_SHADOW_STACK -fno-stack-protector)

execute_process(COMMAND "${RIFFLE_CLANG}" --rtlib=compiler-rt --print-libgcc-file-name
    OUTPUT_VARIABLE builtins OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT EXISTS "${builtins}")
    message(FATAL_ERROR "${builtins} is missing: run `apt-get install libclang-rt-19-dev`")
endif()

# newlib, musl and the usual ports are built without these, so a change to one leaves them alone.
list(TRANSFORM RIFFLE_PUBLIC_FOLDERS APPEND /riffle/*.h OUTPUT_VARIABLE patterns)
file(GLOB riffle_headers CONFIGURE_DEPENDS ${patterns} include/*.h include/sys/*.h)
add_custom_command(
    OUTPUT "${RIFFLE_SYSROOT}/lib/libc.a"
    BYPRODUCTS "${RIFFLE_SYSROOT}/lib/note.o" "${RIFFLE_SYSROOT}/lib/guarded.a"
    COMMAND ${RIFFLE_PYTHON} riffle.cc.sysroot "${RIFFLE_SYSROOT}" --standard "${headers}"
            --headers ${riffle_headers}
            --archives "$<TARGET_FILE:libc_own>" "${newlib}/newlib.a" "${musl}/musl.a"
            --builtins "${builtins}" --bounds ${bounds}
            --guarded "$<TARGET_FILE:libc_guarded>"
    DEPENDS libc_own libc_guarded third_party_newlib "${newlib}/newlib.a" third_party_musl "${musl}/musl.a"
            "${headers}.stamp" ${riffle_headers} ${bounds}
            "${PROJECT_SOURCE_DIR}/tools/python/riffle/cc/weakening.py"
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
