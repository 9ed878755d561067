set(shared password.c ../common/manager.c)

riffle_program(NAME passwd SOURCES passwd.c ${shared} DESTINATION /bin)

# This plain build is for the compiler's warnings and the linters. The image gets the next one.
add_library(su_checked OBJECT su.c)
riffle_guest_target(su_checked)

set(su "${PROJECT_BINARY_DIR}/programs/su")
list(TRANSFORM RIFFLE_INCLUDE_FOLDERS PREPEND -I OUTPUT_VARIABLE includes)
add_custom_command(
    OUTPUT "${su}"
    COMMAND "${CMAKE_COMMAND}" -E env RIFFLE_BUILD_DIR_READY=1 "RIFFLE_BUILD_DIR=${PROJECT_BINARY_DIR}"
            "${PROJECT_SOURCE_DIR}/tools/riffle" cc --asr=${RIFFLE_SEED} -O2 -w -D_GNU_SOURCE
            ${RIFFLE_CFI_PROGRAM_OPTIONS} -fno-strict-aliasing ${includes} su.c ${shared} -o "${su}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    DEPENDS su.c password.h ${shared} su_checked sysroot
            "${RIFFLE_SYSROOT}/lib/libc.a" ${RIFFLE_PLUGIN_TARGETS} ${RIFFLE_PLUGIN_FILES} place
    COMMENT "Building su with --asr and --cfi"
    VERBATIM)
add_custom_target(program_su DEPENDS "${su}")
riffle_install(FILE "${su}" AS /bin/su MODE 4755 DEPENDS program_su)
