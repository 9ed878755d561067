# What the machine boots from, in images/: boot.iso (GRUB, the stub and the core archive),
# system.img (every build), release.img (the system's files) and root.img (a new root disk).

# rm starts components in this order. `*` stands for all that aren't named.
set(RIFFLE_START_ORDER
    kernel rm vm pci virtio-blk cdrom uart console virtio-console ext2 tmpfs tty virtio-net net
    virtio-9p hostfs vfs * pm)

# The live CD, which `riffle iso` makes, has drivers of its own.
set(RIFFLE_LIVE_ONLY cdrom console)
set(RIFFLE_NOT_LIVE virtio-blk)

# riffle_install(FILE file AS /path [MODE 644] [DEPENDS ...])
# riffle_install(TREE folder AS /path DEPENDS ...)     merges a folder in, with its modes and links
# riffle_install(LINK text AS /path)
# riffle_install(FOLDER AS /path [MODE 755])
# Adds to the system's files. Parent folders are made as needed, and all is owned by root.
function(riffle_install)
    cmake_parse_arguments(PARSE_ARGV 0 arg "FOLDER" "FILE;TREE;LINK;AS;MODE" "DEPENDS")
    if(arg_FILE)
        if(NOT arg_FILE MATCHES "^\\$<")
            cmake_path(ABSOLUTE_PATH arg_FILE)
        endif()
        set(entry "file\t${arg_FILE}")
        list(APPEND arg_DEPENDS "${arg_FILE}")
    elseif(arg_TREE)
        cmake_path(ABSOLUTE_PATH arg_TREE)
        set(entry "tree\t${arg_TREE}")
    elseif(arg_LINK)
        set(entry "link\t${arg_LINK}")
    else()
        set(entry "folder\t")
    endif()
    set_property(GLOBAL APPEND_STRING PROPERTY RIFFLE_INSTALLED "${entry}\t${arg_AS}\t${arg_MODE}\n")
    set_property(GLOBAL APPEND PROPERTY RIFFLE_INSTALLED_DEPENDS ${arg_DEPENDS})
endfunction()

function(_riffle_names_in_start_order result)
    get_property(names GLOBAL PROPERTY RIFFLE_SYSTEM_BUILDS)
    set(others ${names})
    list(REMOVE_ITEM others ${RIFFLE_START_ORDER})
    set(ordered "")
    foreach(name IN LISTS RIFFLE_START_ORDER)
        if(name STREQUAL "*")
            list(APPEND ordered ${others})
        elseif(name IN_LIST names)
            list(APPEND ordered ${name})
        endif()
    endforeach()
    set(${result} ${ordered} PARENT_SCOPE)
endfunction()

function(_riffle_archive output)
    set(arguments "")
    set(files "")
    foreach(name IN LISTS ARGN)
        get_target_property(manifest ${name} RIFFLE_MANIFEST)
        get_target_property(build ${name} RIFFLE_BUILD)
        if(manifest)
            list(APPEND arguments --manifest ${name} "${manifest}")
            list(APPEND files "${manifest}")
        endif()
        list(APPEND arguments --build ${name} "${build}")
        list(APPEND files "${build}")
    endforeach()
    add_custom_command(
        OUTPUT "${output}"
        COMMAND ${RIFFLE_PYTHON} riffle.images.archive "${output}" ${arguments}
        DEPENDS ${ARGN} ${files} "${PROJECT_SOURCE_DIR}/tools/python/riffle/images/archive.py"
                "${PROJECT_SOURCE_DIR}/interfaces/version.h"
        VERBATIM)
endfunction()

# The core archive and the system image, of all components but those named.
function(_riffle_archives prefix)
    _riffle_names_in_start_order(names)
    list(REMOVE_ITEM names ${ARGN})
    set(core "")
    foreach(name IN LISTS names)
        get_target_property(is_core ${name} RIFFLE_CORE)
        if(is_core)
            list(APPEND core ${name})
        endif()
    endforeach()
    _riffle_archive("${prefix}core.img" ${core})
    _riffle_archive("${prefix}system.img" ${names})
endfunction()

function(riffle_images)
    set(images "${PROJECT_BINARY_DIR}/images")
    set(image_tools "${PROJECT_SOURCE_DIR}/tools/python/riffle/images")
    file(MAKE_DIRECTORY "${images}")

    _riffle_archives("${images}/" ${RIFFLE_LIVE_ONLY})
    _riffle_archives("${images}/live-" ${RIFFLE_NOT_LIVE})

    add_custom_command(
        OUTPUT "${images}/boot.iso"
        COMMAND ${RIFFLE_PYTHON} riffle.images.iso "${images}/boot.iso"
                "$<TARGET_FILE:boot_stub>" "${images}/core.img"
        DEPENDS boot_stub "${images}/core.img" "${image_tools}/iso.py"
        VERBATIM)

    get_property(contents GLOBAL PROPERTY RIFFLE_INSTALLED)
    get_property(contents_depends GLOBAL PROPERTY RIFFLE_INSTALLED_DEPENDS)
    file(GENERATE OUTPUT "${images}/installed.list" CONTENT "${contents}")
    add_custom_command(
        OUTPUT "${images}/release.img" "${images}/root.list" "${images}/root.img"
        COMMAND ${RIFFLE_PYTHON} riffle.images.release "${images}/installed.list"
                "${images}/release.img" "${images}/root.list"
        COMMAND ${RIFFLE_PYTHON} riffle.images.root "${images}/root.img" "${images}/root.list"
        DEPENDS "${images}/installed.list" ${contents_depends} "${image_tools}/release.py"
                "${image_tools}/root.py" "${image_tools}/staging.py"
        VERBATIM)

    add_custom_target(images ALL
        DEPENDS "${images}/boot.iso" "${images}/system.img" "${images}/root.img")
    add_custom_target(live_images DEPENDS "${images}/live-core.img" "${images}/live-system.img")
    add_dependencies(live_images images)
endfunction()
