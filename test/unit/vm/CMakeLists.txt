riffle_unit_test(NAME vm SOURCES test_vm.c "${PROJECT_SOURCE_DIR}/servers/vm/area.c"
    "${PROJECT_SOURCE_DIR}/servers/vm/placement.c" "${PROJECT_SOURCE_DIR}/servers/vm/ranges.c"
    "${PROJECT_SOURCE_DIR}/servers/vm/scatter.c")
