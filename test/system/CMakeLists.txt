# Each C file under this folder is a guest program, which the harness copies in when a test needs
# it. A folder with a main.c is one program, of the folder's name. None is on the root image.
add_custom_target(system_programs)
add_dependencies(system_programs stray_kernel program_probe_kernel)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS "*.c")
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    cmake_path(GET source PARENT_PATH folder)
    if(name STREQUAL "main")
        cmake_path(GET folder FILENAME name)
        file(GLOB source CONFIGURE_DEPENDS "${folder}/*.c")
    elseif(EXISTS "${folder}/main.c")
        continue()
    endif()
    # Without builtins, the compiler can't answer a call that the test means for the system.
    riffle_program(NAME ${name} SOURCES ${source} OPTIONS -D_GNU_SOURCE -fno-builtin)
    add_dependencies(system_programs program_${name})
endforeach()

add_test(NAME system COMMAND "${PROJECT_SOURCE_DIR}/tools/riffle" test system)
set_tests_properties(system PROPERTIES
    LABELS system TIMEOUT 3600 ENVIRONMENT "RIFFLE_BUILD_DIR=${PROJECT_BINARY_DIR}")
