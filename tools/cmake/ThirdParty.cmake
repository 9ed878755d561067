# Third-party code is fetched from Debian, checked against a pinned hash, and built once for each
# distinct set of inputs. tools/python/riffle/building/third_party.py does the work.

# riffle_third_party(NAME name
#     [SOURCE package file sha256]    may be repeated
#     SCRIPT recipe.sh
#     [INPUTS path...]                files and folders whose contents the result depends on
#     [ENVIRONMENT KEY=VALUE...]
#     OUTPUTS path...                 relative to $PREFIX: what other rules depend on
#     [DEPENDS target-or-file...])
#
# Runs the script with `sh -e` in the first source, unpacked. The script installs into $PREFIX,
# which then appears as ${RIFFLE_THIRD_PARTY}/NAME. The target is third_party_NAME.
set(RIFFLE_THIRD_PARTY "${PROJECT_BINARY_DIR}/third-party")

function(riffle_third_party)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;SCRIPT"
                          "SOURCE;INPUTS;ENVIRONMENT;OUTPUTS;DEPENDS")
    set(result "${RIFFLE_THIRD_PARTY}/${arg_NAME}")
    cmake_path(ABSOLUTE_PATH arg_SCRIPT)
    set(inputs "")
    set(input_files "")
    foreach(input IN LISTS arg_INPUTS)
        cmake_path(ABSOLUTE_PATH input)
        list(APPEND inputs "${input}")
        cmake_path(IS_PREFIX PROJECT_BINARY_DIR "${input}" generated)
        if(generated)
            # It may not exist yet, so only its name tells a file from a folder.
            cmake_path(HAS_EXTENSION input is_file)
            if(is_file)
                list(APPEND input_files "${input}")
            endif()
        elseif(IS_DIRECTORY "${input}")
            file(GLOB_RECURSE files CONFIGURE_DEPENDS "${input}/*")
            list(APPEND input_files ${files})
        else()
            list(APPEND input_files "${input}")
        endif()
    endforeach()
    list(TRANSFORM arg_OUTPUTS PREPEND "${result}/")
    add_custom_command(
        OUTPUT "${result}.stamp"
        BYPRODUCTS ${arg_OUTPUTS}
        COMMAND ${RIFFLE_PYTHON} riffle.building.third_party ${arg_NAME} "${arg_SCRIPT}" "${result}"
                --sources ${arg_SOURCE} --inputs ${inputs} --environment ${arg_ENVIRONMENT}
        COMMAND "${CMAKE_COMMAND}" -E touch "${result}.stamp"
        DEPENDS "${arg_SCRIPT}" ${input_files} ${arg_DEPENDS}
        COMMENT "Building ${arg_NAME}, unless it is cached"
        VERBATIM)
    add_custom_target(third_party_${arg_NAME} ALL DEPENDS "${result}.stamp")

    # For the kit, and for a package's licences.
    cmake_path(RELATIVE_PATH arg_SCRIPT BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
    string(JOIN "\t" recipe ${arg_NAME} "${arg_SCRIPT}" ${arg_SOURCE})
    set_property(GLOBAL APPEND_STRING PROPERTY RIFFLE_RECIPES "${recipe}\n")
    set_property(GLOBAL APPEND PROPERTY RIFFLE_THIRD_PARTY_TARGETS third_party_${arg_NAME})
endfunction()
