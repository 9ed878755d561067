# component-kit.cmake lets another project build components by this tree's rules, with the plugins
# and libraries that this tree has built. tools/component is that project.

function(riffle_export_kit)
    set(text "set(PROJECT_SOURCE_DIR [==[${PROJECT_SOURCE_DIR}]==])\n")
    foreach(module Guest Builds)
        string(APPEND text "include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${module}.cmake]==])\n")
    endforeach()
    string(APPEND text "include([==[${PROJECT_SOURCE_DIR}/llvm-passes/Structs.cmake]==])\n")

    get_cmake_property(variables VARIABLES)
    list(FILTER variables INCLUDE REGEX "^RIFFLE_")
    list(REMOVE_ITEM variables RIFFLE_GUEST_OPTIONS RIFFLE_SEED RIFFLE_POOL_SIZE)
    foreach(name IN LISTS variables)
        string(APPEND text "set(${name} [==[${${name}}]==])\n")
    endforeach()

    foreach(library component_runtime ${RIFFLE_LIBC_BITCODE})
        if(TARGET "${library}")
            string(APPEND text "add_library(${library} STATIC IMPORTED)\n"
                "set_property(TARGET ${library} PROPERTY IMPORTED_LOCATION\n"
                "    [==[$<TARGET_FILE:${library}>]==])\n")
        endif()
    endforeach()
    string(APPEND text "add_library(libc_headers INTERFACE)\n")
    foreach(property INTERFACE_COMPILE_DEFINITIONS INTERFACE_COMPILE_OPTIONS)
        string(APPEND text "set_property(TARGET libc_headers PROPERTY ${property}\n"
            "    [==[$<TARGET_PROPERTY:libc_headers,${property}>]==])\n")
    endforeach()
    foreach(target IN LISTS RIFFLE_PLUGIN_TARGETS)
        string(APPEND text "add_custom_target(${target})\n")
    endforeach()

    file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/component-kit.cmake" CONTENT "${text}")
    add_custom_target(component_kit)
    add_dependencies(component_kit component_runtime sysroot ${RIFFLE_PLUGIN_TARGETS})
endfunction()
