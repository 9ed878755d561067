# The flags with which the kernel and the components are compiled and linked.

set(randomizing functions shift globals structs frames calls)
set(control_flow call-targets shadow-stack)
set(RIFFLE_TRANSFORMATIONS ${randomizing} bounds ${control_flow}
    CACHE INTERNAL "What --without may name")

set(RIFFLE_PADDING relative:0:30 CACHE STRING "relative:MIN:MAX percent, or absolute:MIN:MAX bytes")

set(without ${RIFFLE_WITHOUT})
if(NOT RIFFLE_ASR)
    set(without ${randomizing})
endif()
list(REMOVE_ITEM without bounds ${control_flow})
set(RIFFLE_RANDOMIZES_STRUCTS ON)
if("structs" IN_LIST without)
    set(RIFFLE_RANDOMIZES_STRUCTS OFF)
    list(REMOVE_ITEM without structs)
endif()

set(side_file "${PROJECT_SOURCE_DIR}/runtime/libc.state")
list(APPEND RIFFLE_PLUGIN_FILES "${side_file}")
set(RIFFLE_METADATA_COMPILE_OPTIONS
    "-fplugin=${RIFFLE_CLANG_PLUGIN}" -fplugin-arg-riffle_heap_types-on
    "-fplugin-arg-riffle_heap_types-side-file=${side_file}"
    "-fplugin=${RIFFLE_PASS_PLUGIN}" "-fpass-plugin=${RIFFLE_PASS_PLUGIN}"
    -mllvm=-riffle-metadata "-mllvm=-riffle-side-file=${side_file}")
set(RIFFLE_METADATA_LINK_OPTIONS -mllvm -riffle-metadata -mllvm "-riffle-side-file=${side_file}")

# The passes run even when all are left out, to tell the placer so.
set(RIFFLE_SEEDED_LINK_OPTIONS -mllvm -riffle-seed=@SEED@)
foreach(name IN LISTS without)
    list(APPEND RIFFLE_SEEDED_LINK_OPTIONS -mllvm -riffle-without=${name})
endforeach()

# Control-flow integrity. Clang's kCFI only marks the types; the link makes the checks.
set(RIFFLE_CFI_PARTS ${control_flow})
list(REMOVE_ITEM RIFFLE_CFI_PARTS "" ${RIFFLE_WITHOUT})
list(TRANSFORM RIFFLE_CFI_PARTS PREPEND --cfi= OUTPUT_VARIABLE RIFFLE_CFI_PROGRAM_OPTIONS)
set(RIFFLE_CFI_COMPILE_OPTIONS "")
set(RIFFLE_CFI_LINK_OPTIONS -mllvm -riffle-one-thread)
if("call-targets" IN_LIST RIFFLE_CFI_PARTS)
    list(APPEND RIFFLE_CFI_COMPILE_OPTIONS -fsanitize=kcfi)
    list(APPEND RIFFLE_CFI_LINK_OPTIONS -mllvm -riffle-call-targets --undefined=__cfi_bad_call)
endif()
if("shadow-stack" IN_LIST RIFFLE_CFI_PARTS)
    list(APPEND RIFFLE_CFI_COMPILE_OPTIONS -DRIFFLE_SHADOW_STACK)
    list(APPEND RIFFLE_CFI_LINK_OPTIONS -mllvm -riffle-shadow-stack --undefined=__cfi_bad_return)
endif()

# bounds.cfg has clang's options for bounded locals and globals, or nothing. It lies beside the plugin.
set(RIFFLE_BOUNDS_CONFIG "${PROJECT_BINARY_DIR}/plugins/bounds.cfg")
set(RIFFLE_BOUNDS_INPUTS "${RIFFLE_BOUNDS_CONFIG}") # what third-party code depends on
set(RIFFLE_BOUNDS_LINK_OPTIONS "")
set(config "")
if(NOT "bounds" IN_LIST RIFFLE_WITHOUT)
    list(APPEND RIFFLE_BOUNDS_INPUTS "${RIFFLE_BOUNDS_PLUGIN}")
    set(RIFFLE_BOUNDS_LINK_OPTIONS -mllvm -riffle-bounds)
    set(config [[
-fpass-plugin=<CFGDIR>/RiffleBounds.so
# So that a report can name a local even without -g, and a local ends with its block even at -O0.
-fno-discard-value-names
-Xclang -fsanitize-address-use-after-scope
]])
endif()
file(CONFIGURE OUTPUT "${RIFFLE_BOUNDS_CONFIG}" CONTENT "${config}")
