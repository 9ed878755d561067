set(driver "${PROJECT_SOURCE_DIR}/drivers/console")
riffle_unit_test(NAME console SOURCES test_console.c "${driver}/keyboard.c" "${driver}/screen.c"
                 "${PROJECT_SOURCE_DIR}/lib/base/random.c")
