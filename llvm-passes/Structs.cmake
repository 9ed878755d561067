# Struct layouts must agree across a component's files, so all are scanned before any is compiled.
# The verdicts go to builds/NAME/structs.json.

# _riffle_scan_structs(RESULT name folder padding SOURCES file... COMPILATION)
# Makes the target name_structs, and sets RESULT to the options that compile those sources with
# late-bound layouts. If structs are left out, there is no target and RESULT is empty.
# RIFFLE_PINS_<name> may list structs to pin, for measuring what they cost.
function(_riffle_scan_structs result name folder padding)
    set(${result} "" PARENT_SCOPE)
    if(NOT RIFFLE_RANDOMIZES_STRUCTS)
        file(REMOVE "${folder}/structs.json")
        return()
    endif()

    set(scan ${name}_scan)
    _riffle_object_library(${scan} ${ARGN})
    target_compile_options(${scan} PRIVATE
        "-fplugin=${RIFFLE_CLANG_PLUGIN}" "SHELL:-Xclang -plugin -Xclang riffle-scan")
    set_target_properties(${scan} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    add_dependencies(${scan} ${RIFFLE_PLUGIN_TARGETS})

    # Public headers join code that is scanned apart, and protocols join separate builds.
    set(facts "${folder}/structs.facts")
    list(TRANSFORM RIFFLE_PUBLIC_FOLDERS PREPEND pin-folder= OUTPUT_VARIABLE public)
    list(TRANSFORM RIFFLE_PINS_${name} PREPEND pin= OUTPUT_VARIABLE requested)
    set(decisions "facts=${facts}" pin-file=protocol.h ${public} ${requested})
    list(TRANSFORM decisions PREPEND -fplugin-arg-structs-)
    # The outcomes alone, so that an edit which changes none recompiles no other file.
    set(outcomes "${folder}/structs.outcomes")
    add_custom_command(
        OUTPUT "${facts}" "${folder}/structs.json"
        BYPRODUCTS "${outcomes}"
        COMMAND "${CMAKE_COMMAND}" -E cat "$<TARGET_OBJECTS:${scan}>" > "${facts}"
        COMMAND "${RIFFLE_CLANG}" "-fplugin=${RIFFLE_CLANG_PLUGIN}" ${decisions}
                "-fplugin-arg-structs-report=${folder}/structs.json" -fsyntax-only -xc /dev/null
        COMMAND grep -vE [["(line|reason)":]] "${folder}/structs.json" > "${outcomes}.new"
        COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${outcomes}.new" "${outcomes}"
        DEPENDS ${scan} "$<TARGET_OBJECTS:${scan}>"
        COMMENT "Choosing which structs of ${name} to randomize"
        COMMAND_EXPAND_LISTS VERBATIM)
    add_custom_target(${name}_structs DEPENDS "${facts}")

    set(layouts "verdicts=${folder}/structs.json" late-bound padding=${padding} distinct-addresses)
    list(TRANSFORM layouts PREPEND -fplugin-arg-structs-)
    set(${result} "-fplugin=${RIFFLE_CLANG_PLUGIN}" ${layouts}
        "-fpass-plugin=${RIFFLE_PASS_PLUGIN}" "-Xclang=-fdepfile-entry=${outcomes}" PARENT_SCOPE)
endfunction()
