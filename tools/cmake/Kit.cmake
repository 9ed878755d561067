# component-kit.cmake lets another project build components by this tree's rules, with the plugins
# and libraries that this tree has built. tools/component is such a project.
#
# The kit holds no path of this tree, so a copy works anywhere. It finds what was built beside
# itself, and the sources under ${ROOT}, which the project sets.

function(_riffle_escape result text)
    string(REGEX REPLACE "([\\\"$])" "\\\\\\1" escaped "${text}")
    set(${result} "${escaped}" PARENT_SCOPE)
endfunction()

# Sets `result` to a line of the kit: a command, with `value` as its last argument.
function(_riffle_kit_line result command value)
    set(source_folder "${PROJECT_SOURCE_DIR}")
    set(binary_folder "${PROJECT_BINARY_DIR}")
    set(source_name "\${ROOT}")
    set(binary_name "\${CMAKE_CURRENT_LIST_DIR}")
    # Where one folder holds the other, the inner one goes first.
    set(order binary source)
    cmake_path(IS_PREFIX binary_folder "${source_folder}" holds_sources)
    if(holds_sources)
        list(REVERSE order)
    endif()
    _riffle_escape(value "${value}")
    set(value "${value};")
    foreach(tree IN LISTS order)
        _riffle_escape(folder "${${tree}_folder}")
        string(REPLACE "${folder}/" "${${tree}_name}/" value "${value}")
        string(REPLACE "${folder};" "${${tree}_name};" value "${value}")
    endforeach()
    string(REGEX REPLACE ";$" "" value "${value}")
    set(${result} "${command} \"${value}\")\n" PARENT_SCOPE)
endfunction()

function(riffle_export_kit)
    set(text [[
set(PROJECT_SOURCE_DIR "${ROOT}")
include("${ROOT}/tools/cmake/Guest.cmake")
include("${ROOT}/tools/cmake/Builds.cmake")
include("${ROOT}/llvm-passes/Structs.cmake")
]])

    # The project chooses its own seed, and finds the tools of the machine that it runs on.
    get_cmake_property(variables VARIABLES)
    list(FILTER variables INCLUDE REGEX "^RIFFLE_")
    list(REMOVE_ITEM variables RIFFLE_GUEST_OPTIONS RIFFLE_SEED RIFFLE_PYTHON)
    foreach(name IN LISTS variables)
        get_property(type CACHE ${name} PROPERTY TYPE)
        if(NOT type STREQUAL "FILEPATH")
            _riffle_kit_line(line "set(${name}" "${${name}}")
            string(APPEND text "${line}")
        endif()
    endforeach()

    foreach(library IN LISTS RIFFLE_LIBC_BITCODE)
        if(TARGET "${library}")
            get_target_property(file ${library} IMPORTED_LOCATION)
            _riffle_kit_line(line "set_property(TARGET ${library} PROPERTY IMPORTED_LOCATION"
                             "${file}")
            string(APPEND text "add_library(${library} STATIC IMPORTED)\n" "${line}")
        endif()
    endforeach()
    string(APPEND text "add_library(libc_headers INTERFACE)\n")
    foreach(property INTERFACE_COMPILE_DEFINITIONS INTERFACE_COMPILE_OPTIONS)
        get_target_property(value libc_headers ${property})
        _riffle_kit_line(line "set_property(TARGET libc_headers PROPERTY ${property}" "${value}")
        string(APPEND text "${line}")
    endforeach()
    get_property(third_party GLOBAL PROPERTY RIFFLE_THIRD_PARTY_TARGETS)
    foreach(target IN LISTS RIFFLE_PLUGIN_TARGETS third_party)
        string(APPEND text "add_custom_target(${target})\n")
    endforeach()
    file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/component-kit.cmake" CONTENT "${text}")

    get_property(recipes GLOBAL PROPERTY RIFFLE_RECIPES)
    file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/third-party.list" CONTENT "${recipes}")
    add_custom_target(component_kit)
    add_dependencies(component_kit component_runtime place sysroot ${RIFFLE_PLUGIN_TARGETS})
endfunction()
