riffle_unit_test(NAME acpi SOURCES test_acpi.c "${PROJECT_SOURCE_DIR}/kernel/boot/acpi.c"
    OPTIONS -D_GNU_SOURCE)
