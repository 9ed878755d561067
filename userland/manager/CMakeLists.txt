file(GLOB placer CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/libc/placer/*.c")
riffle_program(NAME rerand DESTINATION /bin
    SOURCES rerand.c rerand_layout.c rerand_reports.c manager.c ${placer}
            "${PROJECT_SOURCE_DIR}/libc/loader/words.c" "${PROJECT_SOURCE_DIR}/libc/migrate/list.c")
riffle_program(NAME service DESTINATION /bin SOURCES service.c manager.c)
riffle_program(NAME hardening DESTINATION /bin SOURCES hardening.c manager.c)
