# The placer as a host program, for `riffle map`, `riffle debug` and for tests.
file(GLOB placer_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/libc/placer/*.c")
add_executable(place place.c ${placer_sources} "${PROJECT_SOURCE_DIR}/libc/base/random.c")
target_include_directories(place PRIVATE "${PROJECT_SOURCE_DIR}/kernel/include" "${PROJECT_SOURCE_DIR}")
target_compile_options(place PRIVATE
    -O2 -fno-strict-aliasing ${RIFFLE_WARNINGS} "-idirafter${PROJECT_SOURCE_DIR}/libc/include")
set_target_properties(place PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/host")
