# The in-guest fuzzer, as a program and as a component. Neither is on an image.
include("${PROJECT_SOURCE_DIR}/servers/attest/libraries.cmake")
set(blake2s "${libraries}/b2/blake2s-ref.c")
set_source_files_properties("${blake2s}" PROPERTIES GENERATED ON)
set(engine attestation.c buffers.c calls.c shapes.c values.c "${blake2s}")
set(options -Wno-missing-field-initializers) # most rows of shapes.c leave the last columns out
list(APPEND options ${library_options})
riffle_program(NAME fuzz_calls SOURCES program.c ${engine} OPTIONS -D_GNU_SOURCE ${options})
add_dependencies(program_fuzz_calls third_party_cryptography)

riffle_component(NAME fuzzer TEST_ONLY COUNT 1 SOURCES component.c ${engine} OPTIONS ${options}
                 DEPENDS third_party_cryptography)
_riffle_archive("${CMAKE_CURRENT_BINARY_DIR}/fuzzer.component" fuzzer)
add_custom_target(fuzzer_archive DEPENDS fuzzer.component)
cmake_language(DEFER DIRECTORY "${PROJECT_SOURCE_DIR}"
               CALL add_dependencies system_programs fuzzer_archive program_fuzz_calls)
