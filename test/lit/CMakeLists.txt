execute_process(COMMAND "${RIFFLE_LLVM_CONFIG}" --prefix OUTPUT_VARIABLE llvm_prefix
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *)
list(FILTER folders EXCLUDE REGEX "\\.|^Inputs$|^__pycache__$")
foreach(folder IN LISTS folders)
    add_test(NAME lit/${folder}
        COMMAND "${RIFFLE_PYTHON3}" "${llvm_prefix}/build/utils/lit/lit.py" --verbose
                "--param=build=${PROJECT_BINARY_DIR}" "--param=llvm=${llvm_prefix}"
                "${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
    set_tests_properties(lit/${folder} PROPERTIES LABELS lit TIMEOUT 3600)
endforeach()
