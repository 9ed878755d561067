# What a guest program becomes when it is started on the host, under `riffle env`.
add_executable(runner calls.c describe.c main.c)
target_include_directories(runner PRIVATE ${RIFFLE_HOST_INCLUDE_FOLDERS})
target_compile_definitions(runner PRIVATE _GNU_SOURCE)
target_compile_options(runner PRIVATE -O2 ${RIFFLE_WARNINGS})
set_target_properties(runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/host")
