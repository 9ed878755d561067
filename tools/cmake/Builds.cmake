# The build of the kernel and of each component: a relocatable ELF file, which holds no layout.
# builds/NAME/debug.o keeps the debugging sections; builds/NAME/build.o, which goes into the
# archives, keeps only the symbols.
#
# llvm-passes/CMakeLists.txt sets these. In the seeded ones, @SEED@ stands for the build's seed.
#   RIFFLE_PLUGIN_TARGETS, RIFFLE_PLUGIN_FILES, RIFFLE_PASS_PLUGIN  what the flags below load
#   RIFFLE_METADATA_COMPILE_OPTIONS, RIFFLE_METADATA_LINK_OPTIONS   for all of a component
#   RIFFLE_SEEDED_LINK_OPTIONS, RIFFLE_BOUNDS_LINK_OPTIONS          for its link
#   RIFFLE_CFI_PARTS, RIFFLE_CFI_COMPILE_OPTIONS, RIFFLE_CFI_LINK_OPTIONS   for the kernel too
# libc/CMakeLists.txt sets RIFFLE_LIBC_BITCODE, a list of library targets or archives' paths.
#
# Below, a COMPILATION is these arguments, which helpers pass on as they are:
#   [FREESTANDING] [DEPENDS target...] [OPTIONS flag...]

set(RIFFLE_COMPONENT_OPTIONS -DRIFFLE_COMPONENT -mgeneral-regs-only)

# _riffle_object_library(TARGET SOURCES file... COMPILATION)
function(_riffle_object_library target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "FREESTANDING" "" "SOURCES;DEPENDS;OPTIONS")
    add_library(${target} OBJECT ${arg_SOURCES})
    if(arg_FREESTANDING)
        riffle_guest_target(${target} FREESTANDING)
    else()
        riffle_guest_target(${target})
    endif()
    target_compile_options(${target} PRIVATE ${RIFFLE_CFI_COMPILE_OPTIONS} ${arg_OPTIONS})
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

# _riffle_compile_build(NAME name FOLDER path PADDING policy [SIDE_FILES file...]
#                       SOURCES file... COMPILATION)
# Makes the library name_bitcode.
function(_riffle_compile_build)
    cmake_parse_arguments(PARSE_ARGV 0 arg "FREESTANDING" "NAME;FOLDER;PADDING"
                          "SIDE_FILES;SOURCES;DEPENDS;OPTIONS")
    set(library SOURCES ${arg_SOURCES} DEPENDS ${arg_DEPENDS} OPTIONS ${arg_OPTIONS})
    set(metadata_options ${RIFFLE_METADATA_COMPILE_OPTIONS})
    if(arg_FREESTANDING)
        list(PREPEND library FREESTANDING)
    endif()
    foreach(file IN LISTS arg_SIDE_FILES)
        list(APPEND metadata_options
            "-fplugin-arg-riffle_heap_types-side-file=${file}" "-mllvm=-riffle-side-file=${file}")
    endforeach()
    file(MAKE_DIRECTORY "${arg_FOLDER}")
    _riffle_scan_structs(struct_options ${arg_NAME} "${arg_FOLDER}" ${arg_PADDING} ${library})

    set(plugin_options ${metadata_options} ${struct_options})
    _riffle_object_library(${arg_NAME}_bitcode ${library})
    _riffle_compile_to_bitcode(${arg_NAME}_bitcode "${plugin_options}" "${arg_SIDE_FILES}")
    if(struct_options)
        add_dependencies(${arg_NAME}_bitcode ${arg_NAME}_structs)
    endif()
endfunction()

# component_runtime: the code that every component shares.
function(riffle_component_runtime)
    set(folders runtime lib/base lib/calls lib/migrate lib/migrate/update libc/heap)
    list(TRANSFORM folders REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0/*.c" OUTPUT_VARIABLE patterns)
    file(GLOB c_sources CONFIGURE_DEPENDS ${patterns})
    file(GLOB assembly_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/lib/calls/*.S")
    # An emulator translates this afresh for each move, so its size counts for more than its speed.
    file(GLOB migration_sources "${PROJECT_SOURCE_DIR}/lib/migrate/*.c")
    set_source_files_properties(${migration_sources} PROPERTIES COMPILE_OPTIONS -Os)

    _riffle_compile_build(NAME runtime FOLDER "${PROJECT_BINARY_DIR}/runtime"
        PADDING ${RIFFLE_PADDING} SOURCES ${c_sources} OPTIONS ${RIFFLE_COMPONENT_OPTIONS})
    add_library(component_runtime STATIC ${assembly_sources} "$<TARGET_OBJECTS:runtime_bitcode>")
    riffle_guest_target(component_runtime)
    target_compile_options(component_runtime PRIVATE
        ${RIFFLE_COMPONENT_OPTIONS} ${RIFFLE_CFI_COMPILE_OPTIONS})
endfunction()

# The link's options that describe the state of the component in `folder`.
function(_riffle_metadata_link_options result folder side_files)
    set(options ${RIFFLE_METADATA_LINK_OPTIONS})
    # The system's own state is never a suspect, or what a user supplies could stop a move.
    file(RELATIVE_PATH home "${PROJECT_SOURCE_DIR}" "${folder}")
    if(home MATCHES "^(servers/|drivers/|kernel$)")
        list(APPEND options -mllvm -riffle-refuse-suspects)
    endif()
    foreach(file IN LISTS side_files)
        list(APPEND options -mllvm "-riffle-side-file=${file}")
    endforeach()
    set(${result} ${options} PARENT_SCOPE)
endfunction()

# _riffle_link_build(NAME name FOLDER path BITCODE target [ASSEMBLY target]
#                    [LIBRARIES target-or-path...] [PASS_OPTIONS lld-flag...]
#                    [LINK_OPTIONS lld-flag...])
# Makes FOLDER/debug.o and FOLDER/build.o.
function(_riffle_link_build)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;FOLDER;BITCODE"
                          "ASSEMBLY;LIBRARIES;PASS_OPTIONS;LINK_OPTIONS")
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
    string(REPLACE "@SEED@" ${RIFFLE_SEED} seeded "${RIFFLE_SEEDED_LINK_OPTIONS}")
    list(TRANSFORM RIFFLE_PASS_PLUGINS PREPEND "--load-pass-plugin=" OUTPUT_VARIABLE user_plugins)
    set(build "${arg_FOLDER}/build.o")
    set(debug "${arg_FOLDER}/debug.o")
    set(scripts "${PROJECT_SOURCE_DIR}/tools/place")
    set(both_links --threads=1 ${arg_LINK_OPTIONS} ${assembly} ${archives})
    add_custom_command(
        OUTPUT "${build}" "${debug}"
        COMMAND "${scripts}/link.sh" "${RIFFLE_LLD}" "${RIFFLE_PASS_PLUGIN}" "${debug}"
                ${user_plugins} ${seeded} ${arg_PASS_OPTIONS} "${bitcode}" ${both_links}
                -- --fatal-warnings ${both_links}
        COMMAND "${RIFFLE_OBJCOPY}" --strip-debug --remove-section=.comment
                --remove-section=.llvm_addrsig "${debug}" "${build}"
        DEPENDS ${arg_BITCODE} "${bitcode}" ${arg_ASSEMBLY} ${assembly} ${arg_LIBRARIES}
                ${RIFFLE_PLUGIN_TARGETS} "${RIFFLE_PASS_PLUGIN}" ${RIFFLE_PASS_PLUGINS}
                "${scripts}/link.sh" "${scripts}/relocatable.ld"
        COMMENT "Linking ${arg_NAME}"
        COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

# Has the target fail if the machine code of its build has an indirect branch without a guard.
function(_riffle_check_branches name folder)
    set(checker "${PROJECT_SOURCE_DIR}/tools/python/riffle/building")
    add_custom_command(
        OUTPUT "${folder}/branches.checked"
        COMMAND ${RIFFLE_PYTHON} riffle.building.branch_check "${folder}/build.o"
                --parts ${RIFFLE_CFI_PARTS}
        COMMAND "${CMAKE_COMMAND}" -E touch "${folder}/branches.checked"
        DEPENDS "${folder}/build.o" "${checker}/branch_check.py" "${checker}/machine_code.py"
        COMMENT "Checking that no indirect branch of ${name} is unguarded"
        VERBATIM)
    target_sources(${name} PRIVATE "${folder}/branches.checked")
endfunction()

# riffle_build(NAME name SOURCES file... [FREESTANDING] [CORE | TEST_ONLY]
#              [OPTIONS flag...] [LINK_OPTIONS lld-flag...] [DEPENDS target...] [PADDING policy]
#              [ALSO_WITHOUT part...])
# Makes the target NAME. FREESTANDING leaves out the C library, the runtime and the bounds.
# CORE builds go into the core archive as well as the system image. TEST_ONLY ones go into neither,
# and are made only on demand. The padding policy is the setting RIFFLE_PADDING_<name>, or else
# PADDING, or else the setting RIFFLE_PADDING.
# For a test, ALSO_WITHOUT links NAME-no-PART too, which lacks that part of control-flow integrity.
# A *.state file in the current folder annotates code that can't be edited.
function(riffle_build)
    cmake_parse_arguments(PARSE_ARGV 0 arg "FREESTANDING;CORE;TEST_ONLY" "NAME;PADDING"
                          "SOURCES;OPTIONS;LINK_OPTIONS;DEPENDS;ALSO_WITHOUT")
    set(folder "${PROJECT_BINARY_DIR}/builds/${arg_NAME}")
    set(policies ${RIFFLE_PADDING_${arg_NAME}} ${arg_PADDING} ${RIFFLE_PADDING})
    list(GET policies 0 padding)
    set(compilation DEPENDS ${arg_DEPENDS} OPTIONS ${arg_OPTIONS})
    file(GLOB side_files CONFIGURE_DEPENDS *.state)
    _riffle_metadata_link_options(metadata_options "${CMAKE_CURRENT_SOURCE_DIR}" "${side_files}")
    set(bounds_options "")
    set(libraries "")
    if(arg_FREESTANDING)
        list(PREPEND compilation FREESTANDING)
    else()
        set(libraries component_runtime ${RIFFLE_LIBC_BITCODE})
        set(bounds_options ${RIFFLE_BOUNDS_LINK_OPTIONS})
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
    _riffle_compile_build(NAME ${arg_NAME} FOLDER "${folder}" PADDING ${padding}
        SIDE_FILES ${side_files} SOURCES ${c_sources} ${compilation})
    set(link BITCODE ${arg_NAME}_bitcode ASSEMBLY ${assembly} LIBRARIES ${libraries}
        LINK_OPTIONS ${arg_LINK_OPTIONS}
        PASS_OPTIONS ${metadata_options} ${bounds_options} ${RIFFLE_CFI_LINK_OPTIONS}
                     -mllvm -riffle-padding=${padding})
    _riffle_link_build(NAME ${arg_NAME} FOLDER "${folder}" ${link})
    foreach(part IN LISTS arg_ALSO_WITHOUT)
        set(twin ${arg_NAME}-no-${part})
        file(MAKE_DIRECTORY "${folder}-no-${part}")
        _riffle_link_build(NAME ${twin} FOLDER "${folder}-no-${part}" ${link} -mllvm -riffle-${part}=0)
        add_custom_target(${twin} DEPENDS "${folder}-no-${part}/build.o")
        set_target_properties(${twin} PROPERTIES RIFFLE_BUILD "${folder}-no-${part}/build.o")
    endforeach()

    set(build "${folder}/build.o")
    if(arg_TEST_ONLY)
        add_custom_target(${arg_NAME} DEPENDS "${build}")
    else()
        add_custom_target(${arg_NAME} ALL DEPENDS "${build}")
        set_property(GLOBAL APPEND PROPERTY RIFFLE_SYSTEM_BUILDS ${arg_NAME})
        # Only the system's own: a user's component may bring assembly of its own.
        if(PROJECT_NAME STREQUAL "Riffle")
            _riffle_check_branches(${arg_NAME} "${folder}")
        endif()
    endif()
    set_target_properties(${arg_NAME} PROPERTIES RIFFLE_BUILD "${build}" RIFFLE_CORE ${arg_CORE})
endfunction()

# riffle_component(NAME name SOURCES file... [CORE] [OPTIONS flag...] [PADDING policy])
# A server or driver, with the `manifest` of the current folder. It takes the other arguments of
# riffle_build too.
function(riffle_component)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME" "")
    riffle_build(${ARGN} OPTIONS ${RIFFLE_COMPONENT_OPTIONS})
    set_target_properties(${arg_NAME} PROPERTIES
        RIFFLE_MANIFEST "${CMAKE_CURRENT_SOURCE_DIR}/manifest")
endfunction()
