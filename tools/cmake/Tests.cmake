# Tests are CTest's, and each carries its suite's name as a label: lit, unit or system.

set(RIFFLE_SANITIZERS -fsanitize=address,undefined -fno-sanitize-recover=all)

# Building this only brings the list of tests up to date.
add_custom_target(configured)

# riffle_unit_test(NAME name SOURCES file... [OPTIONS flag...] [ARGUMENTS word...])
# A host program under AddressSanitizer and UBSan, as the target unit_NAME. Status 0 passes.
function(riffle_unit_test)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME" "SOURCES;OPTIONS;ARGUMENTS")
    set(target unit_${arg_NAME})
    add_executable(${target} ${arg_SOURCES})
    target_include_directories(${target} PRIVATE ${RIFFLE_HOST_INCLUDE_FOLDERS})
    target_compile_options(${target} PRIVATE
        -O1 -g -fno-strict-aliasing -fno-omit-frame-pointer ${RIFFLE_WARNINGS} ${RIFFLE_SANITIZERS}
        ${arg_OPTIONS})
    target_link_options(${target} PRIVATE ${RIFFLE_SANITIZERS} "--ld-path=${RIFFLE_LLD}")
    add_test(NAME unit/${arg_NAME} COMMAND ${target} ${arg_ARGUMENTS})
    set_tests_properties(unit/${arg_NAME} PROPERTIES LABELS unit TIMEOUT 600)
endfunction()
