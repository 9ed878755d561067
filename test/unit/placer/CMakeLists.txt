file(GLOB_RECURSE placer_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/lib/placer/*.c")
list(APPEND placer_sources "${PROJECT_SOURCE_DIR}/lib/base/random.c")

add_library(placer_sample OBJECT sample.c)
riffle_guest_target(placer_sample FREESTANDING)
target_compile_options(placer_sample PRIVATE -g0)
set(sample "$<TARGET_OBJECTS:placer_sample>")

foreach(name numbers placement refusal)
    riffle_unit_test(NAME placer_${name} SOURCES ${name}.c ${placer_sources}
                     OPTIONS "-DSAMPLE=\"${sample}\"")
    add_dependencies(unit_placer_${name} placer_sample)
endforeach()

riffle_fuzz_test(NAME placer RUNS 30000 SEED "${sample}"
                 SOURCES "${PROJECT_SOURCE_DIR}/test/fuzz/placer.c" ${placer_sources})
add_dependencies(unit_placer_fuzz placer_sample)

add_library(placer_struct_sample OBJECT struct_sample.S)
riffle_guest_target(placer_struct_sample FREESTANDING)
set(sample "$<TARGET_OBJECTS:placer_struct_sample>")
riffle_unit_test(NAME placer_structs SOURCES structs.c ${placer_sources}
                 OPTIONS "-DSAMPLE=\"${sample}\"")
riffle_fuzz_test(NAME placer_structs RUNS 30000 SEED "${sample}"
                 SOURCES "${PROJECT_SOURCE_DIR}/test/fuzz/placer.c" ${placer_sources})
add_dependencies(unit_placer_structs placer_struct_sample)
add_dependencies(unit_placer_structs_fuzz placer_struct_sample)

add_library(placer_program_sample OBJECT program_sample.c)
riffle_guest_target(placer_program_sample FREESTANDING)
target_compile_options(placer_program_sample PRIVATE -g0 -fPIC -funwind-tables -fno-stack-protector)
set(sample "$<TARGET_OBJECTS:placer_program_sample>")
riffle_unit_test(NAME placer_program SOURCES program.c ${placer_sources}
                 OPTIONS "-DSAMPLE=\"${sample}\"")
riffle_fuzz_test(NAME placer_program RUNS 30000 SEED "${sample}"
                 SOURCES "${PROJECT_SOURCE_DIR}/test/fuzz/placer.c" ${placer_sources})
add_dependencies(unit_placer_program placer_program_sample)
add_dependencies(unit_placer_program_fuzz placer_program_sample)

add_library(placer_movable_sample OBJECT movable_sample.c)
riffle_guest_target(placer_movable_sample FREESTANDING)
target_compile_options(placer_movable_sample PRIVATE
    -g0 -fPIC -fasynchronous-unwind-tables -fno-stack-protector)
riffle_fuzz_test(NAME placer_movable RUNS 20000 SEED "$<TARGET_OBJECTS:placer_movable_sample>"
                 SOURCES "${PROJECT_SOURCE_DIR}/test/fuzz/placer.c" ${placer_sources})
add_dependencies(unit_placer_movable_fuzz placer_movable_sample)

riffle_unit_test(NAME placer_targets SOURCES targets.c)
