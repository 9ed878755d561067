# The system tests install this component with `service start`, so it has an archive of its own
# and stays out of the system image.
get_property(system_pool GLOBAL PROPERTY RIFFLE_POOL)
riffle_component(NAME cases SOURCES annotated.c component.c list.c pointers.c shapes.c)
set_property(GLOBAL PROPERTY RIFFLE_POOL ${system_pool})

riffle_builds(NAME rogue TEST_ONLY SOURCES rogue.c OPTIONS ${RIFFLE_COMPONENT_OPTIONS})

set(image_tools "${PROJECT_SOURCE_DIR}/tools/python/riffle/images")
_riffle_archive("${CMAKE_CURRENT_BINARY_DIR}/cases.component" cases)
add_custom_target(cases_archive DEPENDS cases.component)
cmake_language(DEFER DIRECTORY "${PROJECT_SOURCE_DIR}"
               CALL add_dependencies system_programs cases_archive rogue)
