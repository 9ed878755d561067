riffle_unit_test(NAME hang_up SOURCES test_hang_up.c "${PROJECT_SOURCE_DIR}/servers/vfs/devices/hang_up.c")
