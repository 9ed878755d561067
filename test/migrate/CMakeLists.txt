# The system tests install these components with `service start`, so each has an archive of its own
# and stays out of the system image.
riffle_component(NAME cases TEST_ONLY SOURCES annotated.c component.c list.c pointers.c shapes.c
                 strays.c)
riffle_component(NAME waiter TEST_ONLY SOURCES waiter.c)
set_target_properties(waiter PROPERTIES RIFFLE_MANIFEST "${CMAKE_CURRENT_SOURCE_DIR}/waiter.manifest")
riffle_component(NAME toiler TEST_ONLY SOURCES toiler.c)

riffle_component(NAME peeker TEST_ONLY SOURCES peeker.c LINK_OPTIONS --wrap=migrate_run)

riffle_build(NAME rogue TEST_ONLY SOURCES rogue.c OPTIONS ${RIFFLE_COMPONENT_OPTIONS})

_riffle_archive("${CMAKE_CURRENT_BINARY_DIR}/cases.component" cases)
_riffle_archive("${CMAKE_CURRENT_BINARY_DIR}/waiter.component" waiter)
_riffle_archive("${CMAKE_CURRENT_BINARY_DIR}/toiler.component" toiler)
_riffle_archive("${CMAKE_CURRENT_BINARY_DIR}/peeker.component" peeker)
add_custom_target(test_archives DEPENDS peeker.component toiler.component cases.component waiter.component)
cmake_language(DEFER DIRECTORY "${PROJECT_SOURCE_DIR}"
               CALL add_dependencies system_programs test_archives rogue)
