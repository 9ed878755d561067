set(attest "${PROJECT_SOURCE_DIR}/servers/attest")
include("${attest}/libraries.cmake")
set_source_files_properties(${library_sources} PROPERTIES GENERATED ON)
riffle_unit_test(NAME attest_crypto SOURCES test_crypto.c "${attest}/crypto.c" ${library_sources}
    OPTIONS ${library_options} "-DLIBRARIES=\"${libraries}\"")
add_dependencies(unit_attest_crypto third_party_cryptography)
