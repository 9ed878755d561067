# What `riffle faults` boots and runs: the planted faults in a component and in a program, each also
# without a part of control-flow integrity. test/kernel has them in a kernel. No image holds any.
set(parts call-targets shadow-stack)
set(planted planted.c escape.S)
list(TRANSFORM parts PREPEND faulty-no- OUTPUT_VARIABLE twins)
list(TRANSFORM parts PREPEND stray_kernel-no- OUTPUT_VARIABLE kernels)
list(TRANSFORM RIFFLE_INCLUDE_FOLDERS PREPEND -I OUTPUT_VARIABLE includes)

riffle_component(NAME faulty TEST_ONLY SOURCES component.c ${planted} ALSO_WITHOUT ${parts})
set_target_properties(${twins} PROPERTIES RIFFLE_MANIFEST "${CMAKE_CURRENT_SOURCE_DIR}/manifest")
set(files "")
foreach(name faulty ${twins})
    _riffle_archive("${CMAKE_CURRENT_BINARY_DIR}/${name}.component" ${name})
    list(APPEND files ${name}.component)
endforeach()

# This plain build is for the compiler's warnings and the linters.
add_library(plant_checked OBJECT EXCLUDE_FROM_ALL plant.c)
riffle_guest_target(plant_checked)

function(_riffle_plant name)
    add_custom_command(
        OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}"
        COMMAND "${CMAKE_COMMAND}" -E env RIFFLE_BUILD_DIR_READY=1
                "RIFFLE_BUILD_DIR=${PROJECT_BINARY_DIR}" "${PROJECT_SOURCE_DIR}/tools/riffle" cc
                --asr=${RIFFLE_SEED} ${ARGN} -O2 -w ${includes} plant.c ${planted}
                -o "${CMAKE_CURRENT_BINARY_DIR}/${name}"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        DEPENDS plant.c planted.h ${planted} ../kernel/bugs.h plant_checked sysroot place
                "${RIFFLE_SYSROOT}/lib/libc.a" ${RIFFLE_PLUGIN_TARGETS} ${RIFFLE_PLUGIN_FILES}
        VERBATIM)
endfunction()

_riffle_plant(plant --cfi)
_riffle_plant(plant-no-call-targets --cfi=shadow-stack)
_riffle_plant(plant-no-shadow-stack --cfi=call-targets)

add_custom_target(planted_faults DEPENDS ${files} plant plant-no-call-targets plant-no-shadow-stack)
add_dependencies(planted_faults stray_kernel ${kernels} test_drivers program_ask_stray)
cmake_language(DEFER DIRECTORY "${PROJECT_SOURCE_DIR}"
               CALL add_dependencies system_programs planted_faults)
