# The placer as a host program, for `riffle map`, `riffle debug` and for tests.
file(GLOB_RECURSE placer_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/lib/placer/*.c")
add_executable(place debug_marks.c place.c ${placer_sources}
               "${PROJECT_SOURCE_DIR}/lib/base/random.c" "${PROJECT_SOURCE_DIR}/lib/migrate/list.c")
target_include_directories(place PRIVATE ${RIFFLE_HOST_INCLUDE_FOLDERS})
target_compile_options(place PRIVATE -O2 -fno-strict-aliasing ${RIFFLE_WARNINGS})
set_target_properties(place PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/host")
