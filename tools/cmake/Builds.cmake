# The pool: for the kernel and for each component, RIFFLE_POOL_SIZE relocatable ELF files, each
# from a seed of its own. pool/NAME/N.debug keeps the debugging sections; pool/NAME/N.build, which
# goes into the archives, keeps only the symbols.
#
# llvm-passes/CMakeLists.txt sets these. In the seeded ones, @SEED@ stands for the build's seed.
#   RIFFLE_PLUGIN_TARGETS, RIFFLE_PLUGIN_FILES, RIFFLE_PASS_PLUGIN  what the flags below load
#   RIFFLE_METADATA_COMPILE_OPTIONS, RIFFLE_METADATA_LINK_OPTIONS   for all of a component
#   RIFFLE_SEEDED_LINK_OPTIONS                                      for one build
# libc/CMakeLists.txt sets RIFFLE_LIBC_BITCODE, a list of library targets or archives' paths.
#
# Below, a COMPILATION is these arguments, which helpers pass on as they are:
#   [FREESTANDING] [DEPENDS target...] [OPTIONS flag...]

set(RIFFLE_COMPONENT_OPTIONS -DRIFFLE_COMPONENT -mgeneral-regs-only)

# A one-way function of the build seed, so that one build's seed tells nothing of another's.
function(_riffle_derive_seed result name number)
    string(SHA256 digest "${RIFFLE_SEED}/${name}/${number}")
    string(SUBSTRING "${digest}" 0 15 digits)
    math(EXPR seed "0x${digits}")
    set(${result} ${seed} PARENT_SCOPE)
endfunction()

# _riffle_object_library(TARGET SOURCES file... COMPILATION)
function(_riffle_object_library target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "FREESTANDING" "" "SOURCES;DEPENDS;OPTIONS")
    add_library(${target} OBJECT ${arg_SOURCES})
    if(arg_FREESTANDING)
        riffle_guest_target(${target} FREESTANDING)
    else()
        riffle_guest_target(${target})
    endif()
    target_compile_options(${target} PRIVATE ${arg_OPTIONS})
    if(arg_DEPENDS)
        add_dependencies(${target} ${arg_DEPENDS})
    endif()
endfunction()

# Has a guest library's C files compiled to bitcode, and again whenever a plugin or a side file
# changes.
function(_riffle_compile_to_bitcode target plugin_options side_files)
    foreach(option -flto ${plugin_options})
        target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C>:${option}>")
    endforeach()
    if(plugin_options)
        get_target_property(sources ${target} SOURCES)
        set(inputs ${RIFFLE_PLUGIN_FILES} ${side_files})
        set_source_files_properties(${sources} PROPERTIES OBJECT_DEPENDS "${inputs}")
        add_dependencies(${target} ${RIFFLE_PLUGIN_TARGETS})
    endif()
endfunction()

# The options that have a build's structs laid out. The last of a pool sees to it that no struct has
# one layout throughout.
function(_riffle_seed_struct_options result struct_options name number count)
    _riffle_derive_seed(seed ${name} ${number})
    string(REPLACE "@SEED@" ${seed} seeded "${struct_options}")
    math(EXPR last "${count} - 1")
    if(struct_options AND number EQUAL last AND number GREATER 0)
        math(EXPR previous "${number} - 1")
        foreach(other RANGE ${previous})
            _riffle_derive_seed(other_seed ${name} ${other})
            list(APPEND seeded -fplugin-arg-structs-other-seed=${other_seed})
        endforeach()
    endif()
    set(${result} "${seeded}" PARENT_SCOPE)
endfunction()

# _riffle_compile_builds(RESULT NAME name COUNT builds FOLDER path PADDING policy
#                        [SIDE_FILES file...] SOURCES file... COMPILATION)
# Sets RESULT to a library of bitcode for each build. All are one, unless structs are randomized.
function(_riffle_compile_builds result)
    cmake_parse_arguments(PARSE_ARGV 1 arg "FREESTANDING" "NAME;COUNT;FOLDER;PADDING"
                          "SIDE_FILES;SOURCES;DEPENDS;OPTIONS")
    set(library SOURCES ${arg_SOURCES} DEPENDS ${arg_DEPENDS} OPTIONS ${arg_OPTIONS})
    set(metadata_options "")
    if(arg_FREESTANDING)
        list(PREPEND library FREESTANDING)
    else()
        set(metadata_options ${RIFFLE_METADATA_COMPILE_OPTIONS})
    endif()
    foreach(file IN LISTS arg_SIDE_FILES)
        list(APPEND metadata_options
            "-fplugin-arg-riffle_heap_types-side-file=${file}" "-mllvm=-riffle-side-file=${file}")
    endforeach()
    file(MAKE_DIRECTORY "${arg_FOLDER}")
    _riffle_scan_structs(struct_options ${arg_NAME} "${arg_FOLDER}" ${arg_PADDING} ${library})

    set(targets "")
    math(EXPR last "${arg_COUNT} - 1")
    foreach(number RANGE ${last})
        if(number GREATER 0 AND NOT struct_options)
            list(APPEND targets ${arg_NAME}_bitcode_0)
            continue()
        endif()
        set(target ${arg_NAME}_bitcode_${number})
        _riffle_seed_struct_options(seeded "${struct_options}" ${arg_NAME} ${number} ${arg_COUNT})
        set(plugin_options ${metadata_options} ${seeded})
        _riffle_object_library(${target} ${library})
        _riffle_compile_to_bitcode(${target} "${plugin_options}" "${arg_SIDE_FILES}")
        if(struct_options)
            add_dependencies(${target} ${arg_NAME}_structs)
        endif()
        if(number GREATER 0)
            set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
        endif()
        list(APPEND targets ${target})
    endforeach()
    set(${result} ${targets} PARENT_SCOPE)
endfunction()

# The code that every component shares. Build N of each links component_runtime_N, which has its
# own layouts of the runtime's private structs. Without those, and outside this tree, all link the
# first, which is plain component_runtime.
function(riffle_component_runtime)
    set(folders runtime lib/base lib/calls lib/migrate libc/heap)
    list(TRANSFORM folders REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0/*.c" OUTPUT_VARIABLE patterns)
    file(GLOB c_sources CONFIGURE_DEPENDS ${patterns})
    file(GLOB assembly_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/lib/calls/*.S")
    # An emulator translates this afresh for each move, so its size counts for more than its speed.
    file(GLOB migration_sources "${PROJECT_SOURCE_DIR}/lib/migrate/*.c")
    set_source_files_properties(${migration_sources} PROPERTIES COMPILE_OPTIONS -Os)

    set(count 1)
    if(RIFFLE_RANDOMIZES_STRUCTS)
        set(count ${RIFFLE_POOL_SIZE})
    endif()
    _riffle_compile_builds(bitcodes NAME runtime COUNT ${count} PADDING ${RIFFLE_PADDING}
        FOLDER "${PROJECT_BINARY_DIR}/runtime"
        SOURCES ${c_sources} OPTIONS ${RIFFLE_COMPONENT_OPTIONS})
    math(EXPR last "${count} - 1")
    foreach(number RANGE ${last})
        list(GET bitcodes ${number} bitcode)
        string(REGEX REPLACE "_0$" "" library component_runtime_${number})
        add_library(${library} STATIC ${assembly_sources} "$<TARGET_OBJECTS:${bitcode}>")
        riffle_guest_target(${library})
        target_compile_options(${library} PRIVATE ${RIFFLE_COMPONENT_OPTIONS})
    endforeach()
endfunction()

# The libraries that build `number` of a component links.
function(_riffle_component_libraries result number)
    set(runtime component_runtime)
    if(TARGET component_runtime_${number})
        set(runtime component_runtime_${number})
    endif()
    set(${result} ${runtime} ${RIFFLE_LIBC_BITCODE} PARENT_SCOPE)
endfunction()

# The link's options that describe the state of the component in `folder`.
function(_riffle_metadata_link_options result folder side_files)
    set(options ${RIFFLE_METADATA_LINK_OPTIONS})
    # The system's own state is never a suspect, or what a user supplies could stop a move.
    file(RELATIVE_PATH home "${PROJECT_SOURCE_DIR}" "${folder}")
    if(home MATCHES "^(servers|drivers)/")
        list(APPEND options -mllvm -riffle-refuse-suspects)
    endif()
    foreach(file IN LISTS side_files)
        list(APPEND options -mllvm "-riffle-side-file=${file}")
    endforeach()
    set(${result} ${options} PARENT_SCOPE)
endfunction()

# _riffle_link_build(NAME name NUMBER number FOLDER path BITCODE target [ASSEMBLY target]
#                    [LIBRARIES target-or-path...] [PASS_OPTIONS lld-flag...]
#                    [LINK_OPTIONS lld-flag...])
# Makes FOLDER/NUMBER.debug and FOLDER/NUMBER.build.
function(_riffle_link_build)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;NUMBER;FOLDER;BITCODE;ASSEMBLY"
                          "LIBRARIES;PASS_OPTIONS;LINK_OPTIONS")
    set(bitcode "$<TARGET_OBJECTS:${arg_BITCODE}>")
    set(assembly "")
    if(arg_ASSEMBLY)
        set(assembly "$<TARGET_OBJECTS:${arg_ASSEMBLY}>")
    endif()
    set(archives "")
    foreach(library IN LISTS arg_LIBRARIES)
        if(TARGET "${library}")
            set(library "$<TARGET_FILE:${library}>")
        endif()
        list(APPEND archives "${library}")
    endforeach()
    _riffle_derive_seed(seed ${arg_NAME} ${arg_NUMBER})
    string(REPLACE "@SEED@" ${seed} seeded "${RIFFLE_SEEDED_LINK_OPTIONS}")
    list(TRANSFORM RIFFLE_PASS_PLUGINS PREPEND "--load-pass-plugin=" OUTPUT_VARIABLE user_plugins)
    set(stem "${arg_FOLDER}/${arg_NUMBER}")
    set(scripts "${PROJECT_SOURCE_DIR}/tools/place")
    set(both_links --threads=1 ${arg_LINK_OPTIONS} ${assembly} ${archives})
    add_custom_command(
        OUTPUT "${stem}.build" "${stem}.debug"
        COMMAND "${scripts}/link.sh" "${RIFFLE_LLD}" "${RIFFLE_PASS_PLUGIN}" "${stem}.debug"
                ${user_plugins} ${seeded} ${arg_PASS_OPTIONS} "${bitcode}" ${both_links}
                -- --fatal-warnings ${both_links}
        COMMAND "${RIFFLE_OBJCOPY}" --strip-debug --remove-section=.comment
                --remove-section=.llvm_addrsig "${stem}.debug" "${stem}.build"
        DEPENDS ${arg_BITCODE} "${bitcode}" ${arg_ASSEMBLY} ${assembly} ${arg_LIBRARIES}
                ${RIFFLE_PLUGIN_TARGETS} "${RIFFLE_PASS_PLUGIN}" ${RIFFLE_PASS_PLUGINS}
                "${scripts}/link.sh" "${scripts}/relocatable.ld"
        COMMENT "Linking build ${arg_NUMBER} of ${arg_NAME}"
        COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

# riffle_builds(NAME name SOURCES file... [FREESTANDING] [CORE | TEST_ONLY] [COUNT builds]
#               [OPTIONS flag...] [LINK_OPTIONS lld-flag...] [DEPENDS target...] [PADDING policy])
# Makes the target NAME. FREESTANDING leaves out the C library, the runtime and the metadata.
# CORE builds go into the core archive as well as the system image. TEST_ONLY ones go into neither,
# and are made only on demand. COUNT is the setting RIFFLE_POOL_SIZE by default. The padding policy
# is the setting RIFFLE_PADDING_<name>, or else PADDING, or else the setting RIFFLE_PADDING.
# A *.state file in the current folder annotates code that can't be edited.
function(riffle_builds)
    cmake_parse_arguments(PARSE_ARGV 0 arg "FREESTANDING;CORE;TEST_ONLY" "NAME;COUNT;PADDING"
                          "SOURCES;OPTIONS;LINK_OPTIONS;DEPENDS")
    if(NOT arg_COUNT)
        set(arg_COUNT ${RIFFLE_POOL_SIZE})
    endif()
    set(folder "${PROJECT_BINARY_DIR}/pool/${arg_NAME}")
    set(policies ${RIFFLE_PADDING_${arg_NAME}} ${arg_PADDING} ${RIFFLE_PADDING})
    list(GET policies 0 padding)
    set(compilation DEPENDS ${arg_DEPENDS} OPTIONS ${arg_OPTIONS})
    set(side_files "")
    set(metadata_options "")
    if(arg_FREESTANDING)
        list(PREPEND compilation FREESTANDING)
    else()
        file(GLOB side_files CONFIGURE_DEPENDS *.state)
        _riffle_metadata_link_options(metadata_options "${CMAKE_CURRENT_SOURCE_DIR}" "${side_files}")
    endif()

    set(c_sources ${arg_SOURCES})
    set(assembly_sources ${arg_SOURCES})
    list(FILTER c_sources EXCLUDE REGEX "\\.S$")
    list(FILTER assembly_sources INCLUDE REGEX "\\.S$")
    set(assembly "")
    if(assembly_sources)
        set(assembly ${arg_NAME}_assembly)
        _riffle_object_library(${assembly} SOURCES ${assembly_sources} ${compilation})
    endif()
    _riffle_compile_builds(bitcodes NAME ${arg_NAME} COUNT ${arg_COUNT} FOLDER "${folder}"
        PADDING ${padding} SIDE_FILES ${side_files} SOURCES ${c_sources} ${compilation})

    set(builds "")
    math(EXPR last "${arg_COUNT} - 1")
    foreach(number RANGE ${last})
        list(GET bitcodes ${number} bitcode)
        set(libraries "")
        if(NOT arg_FREESTANDING)
            _riffle_component_libraries(libraries ${number})
        endif()
        _riffle_link_build(NAME ${arg_NAME} NUMBER ${number} FOLDER "${folder}"
            BITCODE ${bitcode} ASSEMBLY ${assembly} LIBRARIES ${libraries}
            PASS_OPTIONS ${metadata_options} -mllvm -riffle-padding=${padding}
            LINK_OPTIONS ${arg_LINK_OPTIONS})
        list(APPEND builds "${folder}/${number}.build")
    endforeach()
    if(arg_TEST_ONLY)
        add_custom_target(${arg_NAME} DEPENDS ${builds})
    else()
        add_custom_target(${arg_NAME} ALL DEPENDS ${builds})
        set_property(GLOBAL APPEND PROPERTY RIFFLE_POOL ${arg_NAME})
    endif()
    set_target_properties(${arg_NAME} PROPERTIES RIFFLE_BUILDS "${builds}" RIFFLE_CORE ${arg_CORE})
endfunction()

# riffle_component(NAME name SOURCES file... [CORE] [OPTIONS flag...] [PADDING policy])
# A server or driver, with the `manifest` of the current folder. It takes the other arguments of
# riffle_builds too.
function(riffle_component)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME" "")
    riffle_builds(${ARGN} OPTIONS ${RIFFLE_COMPONENT_OPTIONS})
    set_target_properties(${arg_NAME} PROPERTIES
        RIFFLE_MANIFEST "${CMAKE_CURRENT_SOURCE_DIR}/manifest")
endfunction()
