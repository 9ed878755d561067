set(pm "${PROJECT_SOURCE_DIR}/servers/pm")
riffle_unit_test(NAME pm SOURCES test_stopped_faults.c "${pm}/fault.c" "${pm}/job.c"
    OPTIONS -D_GNU_SOURCE -ffunction-sections
            "-idirafter${RIFFLE_THIRD_PARTY}/newlib-headers/include") # for <sys/tree.h>
add_dependencies(unit_pm third_party_newlib-headers)
# Leaves out what needs the rest of pm.
target_link_options(unit_pm PRIVATE -Wl,--gc-sections)
