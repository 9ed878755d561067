set(libc "${PROJECT_SOURCE_DIR}/libc")
set(base "${libc}/base/format.c" "${libc}/base/memory.c" "${libc}/base/random.c")
set(options -mgeneral-regs-only -mno-red-zone "-I${CMAKE_CURRENT_SOURCE_DIR}/freestanding")

file(GLOB sources CONFIGURE_DEPENDS *.c arch/x86_64/*.[cS])
riffle_builds(NAME kernel SOURCES ${sources} ${base} FREESTANDING CORE OPTIONS ${options})

get_target_property(builds kernel RIFFLE_BUILDS)
add_custom_command(
    OUTPUT secret.checked
    COMMAND ${RIFFLE_PYTHON} riffle.secret_check ${builds}
    COMMAND "${CMAKE_COMMAND}" -E touch secret.checked
    DEPENDS ${builds} "${PROJECT_SOURCE_DIR}/tools/python/riffle/secret_check.py"
    COMMENT "Checking that the page tables' secret never reaches memory"
    VERBATIM)
target_sources(kernel PRIVATE secret.checked)

# For tests: the kernel, with bugs that a program can use.
file(GLOB bugs CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/test/kernel/*.c")
riffle_builds(NAME stray_kernel FREESTANDING TEST_ONLY OPTIONS ${options}
    SOURCES ${sources} ${base} ${bugs}
    LINK_OPTIONS --wrap=calls_dispatch)

file(GLOB sources CONFIGURE_DEPENDS boot/*.[cS] "${libc}/placer/*.c" "${libc}/loader/*.c")
add_executable(boot_stub ${sources} ${base} arch/x86_64/machine.c)
riffle_guest_target(boot_stub FREESTANDING)
# It runs before there is any entropy for a canary, and before any program.
target_compile_options(boot_stub PRIVATE ${options} -fno-stack-protector)
target_link_options(boot_stub PRIVATE
    -static --gc-sections "--script=${CMAKE_CURRENT_SOURCE_DIR}/boot/stub.ld")
set_target_properties(boot_stub PROPERTIES LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/boot/stub.ld")
