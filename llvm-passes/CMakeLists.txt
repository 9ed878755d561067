# The plugins, in plugins/: RifflePasses.so and RiffleBounds.so for opt, clang and lld, and
# RiffleClang.so for clang. Options.cmake says how the system's builds use them.

set(pass_plugin_folders plugin late-structs randomize metadata bounds cfi)
# Clang runs them in this order, and `structs` rewrites what `heap-types` reads.
set(clang_plugin_folders heap-types structs)

riffle_find_tool(RIFFLE_LLVM_CONFIG llvm-config-19 llvm-19-dev)
execute_process(COMMAND "${RIFFLE_LLVM_CONFIG}" --includedir --version
                OUTPUT_VARIABLE llvm_facts OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "/[^\n]*" llvm_headers "${llvm_facts}")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" llvm_version "${llvm_facts}")
if(NOT EXISTS "${llvm_headers}/clang/AST/ASTContext.h")
    message(FATAL_ERROR "Clang's headers are missing: run `apt-get install libclang-19-dev`")
endif()

# The plugins do little work, so they are compiled for a short build rather than for speed.
set(plugin_flags -std=c++17 -O0 -fPIC -fno-exceptions -fvisibility-inlines-hidden
    ${RIFFLE_WARNINGS} -isystem "${llvm_headers}")

# Each folder is compiled once for each version of its files, into the cache that checkouts share.
function(_riffle_plugin output flags llvm_version)
    list(JOIN flags " " flag_words)
    set(objects "")
    set(parts "")
    set(placer_headers lib/include/riffle/placer.h interfaces/riffle/tags.h interfaces/riffle/layout.h)
    list(TRANSFORM placer_headers PREPEND "${PROJECT_SOURCE_DIR}/")
    foreach(folder IN LISTS ARGN)
        list(APPEND objects "${RIFFLE_THIRD_PARTY}/passes-${folder}/unity.o")
        list(APPEND parts third_party_passes-${folder})
        if(TARGET third_party_passes-${folder})
            continue()
        endif()
        set(inputs ${folder} support)
        if(folder STREQUAL "randomize")
            list(APPEND inputs "${PROJECT_SOURCE_DIR}/lib/include/riffle/placer_code.h")
        endif()
        if(folder STREQUAL "plugin")
            list(TRANSFORM ARGN APPEND "/*.h" OUTPUT_VARIABLE patterns)
            file(GLOB headers CONFIGURE_DEPENDS ${patterns})
            list(APPEND inputs ${headers})
        elseif(folder MATCHES "^(randomize|bounds)")
            list(APPEND inputs ${placer_headers} bounds/Bounds.h)
        elseif(folder STREQUAL "metadata")
            list(APPEND inputs "${PROJECT_SOURCE_DIR}/interfaces/metadata.h" bounds/Bounds.h)
        elseif(folder STREQUAL "cfi")
            list(APPEND inputs "${PROJECT_SOURCE_DIR}/lib/include/riffle/call_targets.h")
        endif()
        riffle_third_party(NAME passes-${folder} SCRIPT compile.sh INPUTS ${inputs} OUTPUTS unity.o
            ENVIRONMENT "FOLDER=${folder}" "CXX=${RIFFLE_CLANGXX}" "FLAGS=${flag_words}"
                        "LLVM=${llvm_version}")
    endforeach()
    add_custom_command(
        OUTPUT "${output}"
        COMMAND "${RIFFLE_CLANGXX}" -shared "--ld-path=${RIFFLE_LLD}" ${objects} -o "${output}"
        DEPENDS ${parts} ${objects}
        VERBATIM)
endfunction()

set(RIFFLE_PASS_PLUGIN "${PROJECT_BINARY_DIR}/plugins/RifflePasses.so")
set(RIFFLE_CLANG_PLUGIN "${PROJECT_BINARY_DIR}/plugins/RiffleClang.so")
set(RIFFLE_BOUNDS_PLUGIN "${PROJECT_BINARY_DIR}/plugins/RiffleBounds.so")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/plugins")
_riffle_plugin("${RIFFLE_PASS_PLUGIN}" "${plugin_flags}" ${llvm_version} ${pass_plugin_folders})
_riffle_plugin("${RIFFLE_CLANG_PLUGIN}" "${plugin_flags}" ${llvm_version} ${clang_plugin_folders})
_riffle_plugin("${RIFFLE_BOUNDS_PLUGIN}" "${plugin_flags}" ${llvm_version} bounds-plugin bounds)
add_custom_target(bounds_plugin DEPENDS "${RIFFLE_BOUNDS_PLUGIN}")
add_custom_target(plugins ALL DEPENDS "${RIFFLE_PASS_PLUGIN}" "${RIFFLE_CLANG_PLUGIN}")
add_dependencies(plugins bounds_plugin)

# Never built: it puts each file into compile_commands.json, for clang-tidy and for editors.
file(GLOB plugin_sources CONFIGURE_DEPENDS */*.cpp)
add_library(plugin_sources OBJECT EXCLUDE_FROM_ALL ${plugin_sources})
target_compile_options(plugin_sources PRIVATE ${plugin_flags})
target_include_directories(plugin_sources PRIVATE . ${RIFFLE_HOST_INCLUDE_FOLDERS})

set(RIFFLE_PLUGIN_TARGETS plugins)
set(RIFFLE_PLUGIN_FILES "${RIFFLE_PASS_PLUGIN}" "${RIFFLE_CLANG_PLUGIN}")
include(Options.cmake)
include(Structs.cmake)
foreach(name PASS_PLUGIN CLANG_PLUGIN PLUGIN_TARGETS PLUGIN_FILES METADATA_COMPILE_OPTIONS
             METADATA_LINK_OPTIONS BOUNDS_PLUGIN BOUNDS_CONFIG BOUNDS_INPUTS
             BOUNDS_LINK_OPTIONS RANDOMIZES_STRUCTS SEEDED_LINK_OPTIONS
             CFI_COMPILE_OPTIONS CFI_LINK_OPTIONS CFI_PARTS CFI_PROGRAM_OPTIONS)
    set(RIFFLE_${name} "${RIFFLE_${name}}" PARENT_SCOPE)
endforeach()
