# The pool: for the kernel and for each component, RIFFLE_POOL_SIZE relocatable ELF files, each
# from a seed of its own. pool/NAME/N.debug keeps the debugging sections; pool/NAME/N.build, which
# goes into the archives, keeps only the symbols.
#
# llvm-passes/CMakeLists.txt sets these. In the seeded ones, @SEED@ stands for the build's seed.
#   RIFFLE_PLUGIN_TARGETS, RIFFLE_PLUGIN_FILES                   what the flags below load
#   RIFFLE_METADATA_COMPILE_OPTIONS, RIFFLE_METADATA_LINK_OPTIONS  for all of a component
#   RIFFLE_SEEDED_LINK_OPTIONS                                     for one build
# libc/CMakeLists.txt sets RIFFLE_LIBC_BITCODE, a list of library targets or archives' paths.

set(RIFFLE_COMPONENT_OPTIONS -DRIFFLE_COMPONENT -mgeneral-regs-only)

# A one-way function of the build seed, so that one build's seed tells nothing of another's.
function(_riffle_derive_seed result name number)
    string(SHA256 digest "${RIFFLE_SEED}/${name}/${number}")
    string(SUBSTRING "${digest}" 0 15 digits)
    math(EXPR seed "0x${digits}")
    set(${result} ${seed} PARENT_SCOPE)
endfunction()

# Has a guest library's C files compiled to bitcode, and again whenever a plugin changes.
function(_riffle_compile_to_bitcode target)
    foreach(option -flto ${ARGN})
        target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C>:${option}>")
    endforeach()
    if(ARGN AND RIFFLE_PLUGIN_TARGETS)
        get_target_property(sources ${target} SOURCES)
        set_source_files_properties(${sources} PROPERTIES OBJECT_DEPENDS "${RIFFLE_PLUGIN_FILES}")
        add_dependencies(${target} ${RIFFLE_PLUGIN_TARGETS})
    endif()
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

    set(arg_NAME runtime)
    set(arg_OPTIONS ${RIFFLE_COMPONENT_OPTIONS})
    set(padding ${RIFFLE_PADDING})
    set(folder "${PROJECT_BINARY_DIR}/runtime")
    file(MAKE_DIRECTORY "${folder}")
    _riffle_scan_structs()
    set(metadata_compile_options ${RIFFLE_METADATA_COMPILE_OPTIONS})
    set(last 0)
    if(RIFFLE_RANDOMIZES_STRUCTS)
        math(EXPR last "${RIFFLE_POOL_SIZE} - 1")
    endif()
    foreach(number RANGE ${last})
        _riffle_derive_seed(seed runtime ${number})
        _riffle_compile_build(${number} ${seed})
        string(REGEX REPLACE "_0$" "" library component_runtime_${number})
        add_library(${library} STATIC ${assembly_sources} "$<TARGET_OBJECTS:${bitcode}>")
        riffle_guest_target(${library})
        target_compile_options(${library} PRIVATE ${RIFFLE_COMPONENT_OPTIONS})
    endforeach()
endfunction()

# The helpers below read the arguments and variables of their caller.
function(_riffle_object_library target)
    add_library(${target} OBJECT ${ARGN})
    riffle_guest_target(${target} ${freestanding})
    target_compile_options(${target} PRIVATE ${arg_OPTIONS})
    if(arg_DEPENDS)
        add_dependencies(${target} ${arg_DEPENDS})
    endif()
endfunction()

# A *.state file beside a component annotates code that can't be edited.
macro(_riffle_use_side_files)
    file(GLOB side_files CONFIGURE_DEPENDS *.state)
    foreach(file IN LISTS side_files)
        list(APPEND RIFFLE_PLUGIN_FILES "${file}")
        list(APPEND metadata_compile_options
            "-fplugin-arg-riffle_heap_types-side-file=${file}" "-mllvm=-riffle-side-file=${file}")
        list(APPEND metadata_link_options -mllvm "-riffle-side-file=${file}")
    endforeach()
endmacro()

# Sets `bitcode` to the library of one build's C files. Builds share it unless the seed matters.
function(_riffle_compile_build number seed)
    string(REPLACE "@SEED@" ${seed} seeded "${struct_options}")
    if(seeded STREQUAL struct_options)
        set(number 0)
    elseif(number EQUAL last AND number GREATER 0)
        # The last build sees to it that no struct has one layout throughout the pool.
        math(EXPR previous "${number} - 1")
        foreach(other RANGE ${previous})
            _riffle_derive_seed(other_seed ${arg_NAME} ${other})
            list(APPEND seeded -fplugin-arg-structs-other-seed=${other_seed})
        endforeach()
    endif()
    set(target ${arg_NAME}_bitcode_${number})
    if(NOT TARGET ${target})
        _riffle_object_library(${target} ${c_sources})
        _riffle_compile_to_bitcode(${target} ${metadata_compile_options} ${seeded})
        if(struct_targets)
            add_dependencies(${target} ${struct_targets})
        endif()
        if(NOT number EQUAL 0)
            set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
        endif()
    endif()
    set(bitcode ${target} PARENT_SCOPE)
endfunction()

# `-r` alone would keep every symbol visible, and so defeat LTO. Hence a whole link first, of which
# only the generated object is kept, and then a relocatable link of that with the native code.
# gdb 13 misreads DWARF 5 where one file's function was inlined into another's.
function(_riffle_link_build stem seed)
    if(TARGET component_runtime_${number})
        list(TRANSFORM libraries REPLACE "^component_runtime$" component_runtime_${number})
    endif()
    set(archives "")
    foreach(library IN LISTS libraries)
        if(TARGET "${library}")
            set(library "$<TARGET_FILE:${library}>")
        endif()
        list(APPEND archives "${library}")
    endforeach()
    string(REPLACE "@SEED@" ${seed} seeded "${RIFFLE_SEEDED_LINK_OPTIONS}")
    list(TRANSFORM RIFFLE_PASS_PLUGINS PREPEND "--load-pass-plugin=" OUTPUT_VARIABLE user_plugins)
    add_custom_command(
        OUTPUT "${stem}.build" "${stem}.debug"
        COMMAND "${RIFFLE_LLD}" -pie -znotext --entry=_start --gc-sections --threads=1
                -mllvm ${RIFFLE_EXACT_LOADS} -mllvm -dwarf-version=4
                ${user_plugins} ${seeded} ${metadata_link_options}
                -mllvm -riffle-padding=${padding} ${arg_LINK_OPTIONS}
                "--lto-obj-path=${stem}.lto.o"
                "$<TARGET_OBJECTS:${bitcode}>" ${native_inputs} ${archives} -o /dev/null
        COMMAND "${RIFFLE_LLD}" -r --unique --entry=_start --gc-sections --threads=1
                "--script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/relocatable.ld"
                --fatal-warnings ${arg_LINK_OPTIONS} "${stem}.lto.o" ${native_inputs}
                ${archives} -o "${stem}.debug"
        COMMAND "${RIFFLE_OBJCOPY}" --strip-debug --remove-section=.comment
                --remove-section=.llvm_addrsig "${stem}.debug" "${stem}.build"
        COMMAND "${CMAKE_COMMAND}" -E rm "${stem}.lto.o"
        DEPENDS ${bitcode} "$<TARGET_OBJECTS:${bitcode}>" ${native} ${native_inputs} ${libraries}
                ${RIFFLE_PLUGIN_TARGETS} ${RIFFLE_PASS_PLUGINS}
                "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/relocatable.ld"
        COMMENT "Linking build ${number} of ${arg_NAME}"
        COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

# riffle_builds(NAME name SOURCES file... [FREESTANDING] [CORE | TEST_ONLY] [OPTIONS flag...]
#               [LINK_OPTIONS lld-flag...] [DEPENDS target...] [PADDING policy])
# Makes the target NAME. FREESTANDING leaves out the C library, the runtime and the metadata.
# CORE builds go into the core archive as well as the system image. The padding policy is the
# setting RIFFLE_PADDING_<name>, or else PADDING, or else the setting RIFFLE_PADDING.
# TEST_ONLY makes one build, and keeps it out of the images.
function(riffle_builds)
    cmake_parse_arguments(PARSE_ARGV 0 arg "FREESTANDING;CORE;TEST_ONLY" "NAME;PADDING"
                          "SOURCES;OPTIONS;LINK_OPTIONS;DEPENDS")
    foreach(variable freestanding libraries native native_inputs builds
                     metadata_compile_options metadata_link_options)
        set(${variable} "")
    endforeach()
    if(arg_FREESTANDING)
        set(freestanding FREESTANDING)
    else()
        set(libraries component_runtime ${RIFFLE_LIBC_BITCODE})
        set(metadata_compile_options ${RIFFLE_METADATA_COMPILE_OPTIONS})
        set(metadata_link_options ${RIFFLE_METADATA_LINK_OPTIONS})
        # The system's own state is never a suspect, or what a user supplies could stop a move.
        file(RELATIVE_PATH home "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
        if(home MATCHES "^(servers|drivers)/")
            list(APPEND metadata_link_options -mllvm -riffle-refuse-suspects)
        endif()
        _riffle_use_side_files()
    endif()

    set(c_sources ${arg_SOURCES})
    set(assembly_sources ${arg_SOURCES})
    list(FILTER c_sources EXCLUDE REGEX "\\.S$")
    list(FILTER assembly_sources INCLUDE REGEX "\\.S$")
    if(assembly_sources)
        set(native ${arg_NAME}_assembly)
        set(native_inputs "$<TARGET_OBJECTS:${native}>")
        _riffle_object_library(${native} ${assembly_sources})
    endif()

    set(folder "${PROJECT_BINARY_DIR}/pool/${arg_NAME}")
    file(MAKE_DIRECTORY "${folder}")
    set(policies ${RIFFLE_PADDING_${arg_NAME}} ${arg_PADDING} ${RIFFLE_PADDING})
    list(GET policies 0 padding)
    _riffle_scan_structs()
    math(EXPR last "${RIFFLE_POOL_SIZE} - 1")
    if(arg_TEST_ONLY)
        set(last 0)
    endif()
    foreach(number RANGE ${last})
        _riffle_derive_seed(seed ${arg_NAME} ${number})
        _riffle_compile_build(${number} ${seed})
        _riffle_link_build("${folder}/${number}" ${seed})
        list(APPEND builds "${folder}/${number}.build")
    endforeach()
    if(arg_TEST_ONLY)
        add_custom_target(${arg_NAME} DEPENDS ${builds})
        return()
    endif()
    add_custom_target(${arg_NAME} ALL DEPENDS ${builds})
    set_target_properties(${arg_NAME} PROPERTIES RIFFLE_BUILDS "${builds}" RIFFLE_CORE ${arg_CORE})
    set_property(GLOBAL APPEND PROPERTY RIFFLE_POOL ${arg_NAME})
endfunction()

# riffle_component(NAME name SOURCES file... [CORE] [OPTIONS flag...] [PADDING policy])
# A server or driver, with the `manifest` of the current folder.
function(riffle_component)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME" "")
    riffle_builds(${ARGN} OPTIONS ${RIFFLE_COMPONENT_OPTIONS})
    set_target_properties(${arg_NAME} PROPERTIES
        RIFFLE_MANIFEST "${CMAKE_CURRENT_SOURCE_DIR}/manifest")
endfunction()
