riffle_unit_test(NAME interval SOURCES test_interval.c "${PROJECT_SOURCE_DIR}/servers/vfs/mappings/interval.c")
