set(lib "${PROJECT_SOURCE_DIR}/lib")
file(GLOB base CONFIGURE_DEPENDS "${lib}/base/*.c")
set(options -mgeneral-regs-only -mno-red-zone "-I${lib}/freestanding")

file(GLOB sources CONFIGURE_DEPENDS
    *.c arch/x86_64/*.[cS] attest/*.c ipc/*.c memory/*.c move/*.c process/*.c)
# The kernel places itself again, and converts its state, with the components' libraries.
set(migration convert image layout migration pairs plan pointer suspect verify)
list(TRANSFORM migration REPLACE ".+" "${lib}/migrate/\\0.c")
file(GLOB placer CONFIGURE_DEPENDS "${lib}/placer/*.c")
list(APPEND sources ${placer} ${migration})
riffle_build(NAME kernel SOURCES ${sources} ${base} FREESTANDING CORE OPTIONS ${options})

get_target_property(build kernel RIFFLE_BUILD)
add_custom_command(
    OUTPUT secret.checked
    COMMAND ${RIFFLE_PYTHON} riffle.building.secret_check "${build}"
    COMMAND "${CMAKE_COMMAND}" -E touch secret.checked
    DEPENDS "${build}" "${PROJECT_SOURCE_DIR}/tools/python/riffle/building/secret_check.py"
    COMMENT "Checking that the page tables' secret never reaches memory"
    VERBATIM)
target_sources(kernel PRIVATE secret.checked)

# For whoever builds another kernel from the same parts.
set(KERNEL_SOURCES ${sources} ${base} PARENT_SCOPE)
set(KERNEL_OPTIONS ${options} PARENT_SCOPE)

file(GLOB sources CONFIGURE_DEPENDS boot/*.[cS] "${lib}/loader/*.c")
add_executable(boot_stub ${sources} ${base} ${placer} arch/x86_64/machine.c move/bank.c)
riffle_guest_target(boot_stub FREESTANDING)
# It runs before there is any entropy for a canary, and before any program.
target_compile_options(boot_stub PRIVATE ${options} -fno-stack-protector)
target_link_options(boot_stub PRIVATE
    -static --gc-sections "--script=${CMAKE_CURRENT_SOURCE_DIR}/boot/stub.ld")
set_target_properties(boot_stub PROPERTIES LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/boot/stub.ld")
