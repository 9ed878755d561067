# Builds the system's own components from another seed, for `riffle run --feed`. The plugins and
# third-party code come ready-made from the kit, so this needs neither a checkout nor the cache.
cmake_minimum_required(VERSION 3.25)

cmake_path(SET ROOT NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../..")
string(REGEX REPLACE "/$" "" ROOT "${ROOT}")
include("${ROOT}/tools/cmake/Toolchain.cmake")
project(Generator C ASM)
include("${ROOT}/build/component-kit.cmake")

# A component's folder may also describe files and tests, which nobody asks for here.
include("${ROOT}/tools/cmake/Images.cmake")
include("${ROOT}/tools/cmake/Tests.cmake")

function(riffle_third_party)
    # The kit has the result, and the target.
endfunction()

set(RIFFLE_POOL_SIZE 1)
riffle_component_runtime()
file(GLOB lists RELATIVE "${ROOT}"
     "${ROOT}/servers/*/CMakeLists.txt" "${ROOT}/drivers/*/CMakeLists.txt")
foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory("${ROOT}/${folder}" "${folder}")
endforeach()
