# libFuzzer targets for the parsers, on the host. docs/testing.md shows how to make a long run.

# riffle_fuzz_test(NAME name RUNS count SOURCES file... [SEED file] [OPTIONS flag...]
#                  [ARGUMENTS word...])
# A short, seeded run under the sanitizers, as the test unit/NAME_fuzz.
function(riffle_fuzz_test)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;RUNS;SEED" "SOURCES;OPTIONS;ARGUMENTS")
    if(arg_SEED)
        list(APPEND arg_ARGUMENTS "-seed_inputs=${arg_SEED}")
    endif()
    riffle_unit_test(NAME ${arg_NAME}_fuzz SOURCES ${arg_SOURCES}
                     OPTIONS -fsanitize=fuzzer ${arg_OPTIONS}
                     ARGUMENTS -seed=1 -runs=${arg_RUNS} -verbosity=0 -timeout=60 ${arg_ARGUMENTS})
    target_link_options(unit_${arg_NAME}_fuzz PRIVATE -fsanitize=fuzzer)
endfunction()

set(root "${PROJECT_SOURCE_DIR}")
set(text "${root}/lib/loader/words.c" "${root}/lib/base/format.c")

riffle_fuzz_test(NAME archive RUNS 100000 SOURCES archive.c "${root}/lib/loader/archive.c")
riffle_fuzz_test(NAME manifest RUNS 50000 SEED "${root}/drivers/cdrom/manifest"
                 SOURCES manifest.c "${root}/lib/loader/manifest.c" ${text})
riffle_fuzz_test(NAME options RUNS 50000 SOURCES options.c "${root}/kernel/boot/options.c" ${text})
riffle_fuzz_test(NAME metadata RUNS 200000 SOURCES metadata.c "${root}/lib/migrate/list.c")

riffle_fuzz_test(NAME image RUNS 200000 SEED "${PROJECT_BINARY_DIR}/programs/poweroff"
                 SOURCES image.c "${root}/servers/pm/image.c" ARGUMENTS -max_len=1024)
add_dependencies(unit_image_fuzz program_poweroff)

riffle_fuzz_test(NAME note RUNS 200000 SOURCES note.c "${root}/servers/pm/note.c"
                 OPTIONS -D_GNU_SOURCE ARGUMENTS -max_len=256)

include("${root}/servers/attest/libraries.cmake")
set_source_files_properties(${library_sources} PROPERTIES GENERATED ON)
file(GLOB attest CONFIGURE_DEPENDS "${root}/servers/attest/*.c")
riffle_fuzz_test(NAME attest RUNS 20000 SOURCES attest.c attest_machine.c ${attest} ${library_sources}
                 OPTIONS ${library_options} -D_GNU_SOURCE -Wno-macro-redefined
                 ARGUMENTS -len_control=0 -max_len=1024)
add_dependencies(unit_attest_fuzz third_party_cryptography)

file(GLOB ext2 CONFIGURE_DEPENDS "${root}/servers/ext2/*.c")
foreach(name client corruption machine support)
    list(APPEND ext2 "${root}/test/unit/ext2/${name}.c")
endforeach()
riffle_fuzz_test(NAME ext2 RUNS 400 SOURCES ext2.c ${ext2}
                 OPTIONS -D_GNU_SOURCE -Wno-macro-redefined ARGUMENTS -len_control=0 -max_len=256)

file(GLOB hostfs CONFIGURE_DEPENDS "${root}/servers/hostfs/host*.c")
riffle_fuzz_test(NAME share RUNS 50000 SOURCES share.c ${hostfs} "${root}/servers/hostfs/wire.c"
                 OPTIONS -D_GNU_SOURCE -Wno-macro-redefined ARGUMENTS -len_control=0 -max_len=400)

add_subdirectory(guest)
