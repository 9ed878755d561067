# The in-guest fuzzer, as a program and as a component. Neither is on an image.
include("${PROJECT_SOURCE_DIR}/servers/attest/libraries.cmake")
set(blake2s "${libraries}/b2/blake2s-ref.c")
set_source_files_properties("${blake2s}" PROPERTIES GENERATED ON)
set(engine attestation.c buffers.c calls.c local_sockets.c shapes.c values.c "${blake2s}")
set(options ${library_options} "-I${CMAKE_CURRENT_BINARY_DIR}")

file(GLOB tables CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/interfaces/protocols/*.h"
     "${PROJECT_SOURCE_DIR}/interfaces/riffle/calls.h")
add_custom_command(
    OUTPUT shapes.inc
    COMMAND ${RIFFLE_PYTHON} make_shapes "${CMAKE_CURRENT_BINARY_DIR}/shapes.inc"
    DEPENDS make_shapes.py ${tables} "${PROJECT_SOURCE_DIR}/tools/python/riffle/requests/tables.py"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    VERBATIM)
add_custom_target(fuzzer_shapes DEPENDS shapes.inc)

riffle_program(NAME fuzz_calls SOURCES program.c local_setup.c ${engine}
               OPTIONS -D_GNU_SOURCE ${options})
add_dependencies(program_fuzz_calls third_party_cryptography fuzzer_shapes)

riffle_component(NAME fuzzer TEST_ONLY SOURCES component.c ${engine} OPTIONS ${options}
                 DEPENDS third_party_cryptography fuzzer_shapes)
_riffle_archive("${CMAKE_CURRENT_BINARY_DIR}/fuzzer.component" fuzzer)
add_custom_target(fuzzer_archive DEPENDS fuzzer.component)
cmake_language(DEFER DIRECTORY "${PROJECT_SOURCE_DIR}"
               CALL add_dependencies system_programs fuzzer_archive program_fuzz_calls)
