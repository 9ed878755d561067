file(GLOB placer CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/lib/placer/*.c")
riffle_program(NAME rerand DESTINATION /bin
    SOURCES rerand.c rerand_layout.c rerand_programs.c rerand_reports.c rerand_top.c layouts.c
            ../common/manager.c ../common/screen.c ${placer}
            "${PROJECT_SOURCE_DIR}/lib/loader/words.c" "${PROJECT_SOURCE_DIR}/lib/migrate/list.c")
riffle_program(NAME service DESTINATION /bin SOURCES service.c ../common/manager.c)
riffle_program(NAME hardening DESTINATION /bin SOURCES hardening.c layouts.c ../common/manager.c)
