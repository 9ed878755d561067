# How guest code is compiled and linked. Guest targets are linked by lld itself, not through clang,
# so their link options are lld's.
#
# libc/CMakeLists.txt supplies two interface libraries: `libc_headers`, and `libc_program`, which
# is all that a plain program links.

set(RIFFLE_SYSROOT "${PROJECT_BINARY_DIR}/sysroot")
# From C23 we take one thing: a handler leaves a parameter that it has no use for unnamed.
set(RIFFLE_WARNINGS -Wall -Wextra -Werror -Wno-c23-extensions)
# Those whose headers users' code may include, as <riffle/NAME.h>.
set(RIFFLE_PUBLIC_FOLDERS
    "${PROJECT_SOURCE_DIR}/interfaces"
    "${PROJECT_SOURCE_DIR}/lib/include"
    "${PROJECT_SOURCE_DIR}/libc/include"
    "${PROJECT_SOURCE_DIR}/runtime/include")
set(RIFFLE_INCLUDE_FOLDERS ${RIFFLE_PUBLIC_FOLDERS} "${PROJECT_SOURCE_DIR}")
# The C library's would hide the host's own.
set(RIFFLE_HOST_INCLUDE_FOLDERS ${RIFFLE_INCLUDE_FOLDERS})
list(REMOVE_ITEM RIFFLE_HOST_INCLUDE_FOLDERS "${PROJECT_SOURCE_DIR}/libc/include")

# A widened load may cross the end of a heap object, which exact bounds would catch.
set(RIFFLE_EXACT_LOADS -x86-promote-anyext-load=false)

set(RIFFLE_GUEST_OPTIONS
    --target=x86_64-unknown-elf -nostdlibinc -D__riffle__ -O2 -g -fPIE -fvisibility=hidden
    -fstack-protector-strong
    -fno-strict-aliasing -fno-omit-frame-pointer -fno-asynchronous-unwind-tables
    -ffunction-sections -fdata-sections -ffile-compilation-dir=.
    "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=" "-ffile-prefix-map=${PROJECT_BINARY_DIR}=build"
    "$<$<COMPILE_LANGUAGE:C>:SHELL:-mllvm ${RIFFLE_EXACT_LOADS}>")

set(CMAKE_GUEST_LINK_EXECUTABLE
    "\"${RIFFLE_LLD}\" <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
# CMake would hand that linker the host's C libraries. Host targets get them from clang anyway.
set(CMAKE_C_IMPLICIT_LINK_LIBRARIES "")
set(CMAKE_C_IMPLICIT_LINK_DIRECTORIES "")

# riffle_guest_target(TARGET [FREESTANDING])
# Makes a library or an executable the guest's. FREESTANDING code sees no C library.
function(riffle_guest_target target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "FREESTANDING" "" "")
    target_compile_options(${target} PRIVATE ${RIFFLE_GUEST_OPTIONS} ${RIFFLE_WARNINGS})
    target_include_directories(${target} PRIVATE ${RIFFLE_INCLUDE_FOLDERS})
    if(arg_FREESTANDING)
        target_compile_options(${target} PRIVATE -ffreestanding)
    else()
        target_link_libraries(${target} PRIVATE libc_headers)
    endif()
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "EXECUTABLE")
        set_target_properties(${target} PROPERTIES LINKER_LANGUAGE GUEST SKIP_BUILD_RPATH ON)
    endif()
endfunction()

# Gives the locals and globals of a guest target's native code their bounds.
function(riffle_bound_buffers target)
    foreach(option "--config=${RIFFLE_BOUNDS_CONFIG}" "-Xclang=-fdepfile-entry=${RIFFLE_BOUNDS_CONFIG}"
                   "-Xclang=-fdepfile-entry=${RIFFLE_BOUNDS_PLUGIN}")
        target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C>:${option}>")
    endforeach()
    add_dependencies(${target} bounds_plugin)
endfunction()

# riffle_program(NAME name SOURCES file... [DESTINATION /bin] [MODE 755] [OPTIONS flag...])
# A static position-independent program, as the target program_NAME. The release's image gets a copy
# without debugging sections.
function(riffle_program)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;DESTINATION;MODE" "SOURCES;OPTIONS")
    set(target program_${arg_NAME})
    add_executable(${target} ${arg_SOURCES})
    riffle_guest_target(${target})
    riffle_bound_buffers(${target})
    set(script "${PROJECT_SOURCE_DIR}/libc/start/bounded.ld")
    set_target_properties(${target} PROPERTIES LINK_DEPENDS "${script}"
        OUTPUT_NAME ${arg_NAME} RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/programs")
    target_compile_options(${target} PRIVATE ${arg_OPTIONS})
    target_link_options(${target} PRIVATE
        -static -pie --no-dynamic-linker --gc-sections -znostart-stop-gc -ztext
        -zseparate-loadable-segments "${script}"
        # For backtraces: an ID, and no line numbers at the addresses of code that was dropped.
        --build-id=fast -zdead-reloc-in-nonalloc=.debug_line=0xffffffffffffffff
        -zdead-reloc-in-nonalloc=.debug_addr=0xffffffffffffffff)
    target_link_libraries(${target} PRIVATE libc_program)
    if(arg_DESTINATION)
        if(NOT arg_MODE)
            set(arg_MODE 755)
        endif()
        riffle_install(FILE "$<TARGET_FILE:${target}>" AS "${arg_DESTINATION}/${arg_NAME}"
                       MODE ${arg_MODE} DEPENDS ${target})
    endif()
endfunction()
