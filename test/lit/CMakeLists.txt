# This folder of the build gets a `lit` that knows where the build is, and takes tests by path.
execute_process(COMMAND "${RIFFLE_LLVM_CONFIG}" --prefix OUTPUT_VARIABLE llvm_prefix
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
set(lit "${PROJECT_BINARY_DIR}/test/lit/lit")
file(GENERATE OUTPUT "${lit}" CONTENT "#!/bin/sh
exec \"${RIFFLE_PYTHON3}\" \"${llvm_prefix}/build/utils/lit/lit.py\" \\
    \"--param=build=${PROJECT_BINARY_DIR}\" \"--param=llvm=${llvm_prefix}\" \"$@\"
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                   WORLD_READ WORLD_EXECUTE)

# All that the tests need of this build.
add_custom_target(lit_tools)
add_dependencies(lit_tools plugins place)

add_test(NAME lit COMMAND "${lit}" --verbose "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(lit PROPERTIES LABELS lit TIMEOUT 3600)
