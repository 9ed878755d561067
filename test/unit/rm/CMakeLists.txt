set(rm "${PROJECT_SOURCE_DIR}/servers/rm")
riffle_unit_test(NAME schedule SOURCES test_schedule.c "${rm}/schedule.c" "${rm}/movable.c")
