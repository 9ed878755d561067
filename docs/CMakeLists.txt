# requests.md follows the tables. It is written only when its text changes.
file(GLOB inputs CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/interfaces/protocols/*.h"
     "${PROJECT_SOURCE_DIR}/tools/python/riffle/requests/*.py")
add_custom_command(
    OUTPUT requests.checked
    COMMAND ${RIFFLE_PYTHON} riffle.requests.page
    COMMAND "${CMAKE_COMMAND}" -E touch requests.checked
    DEPENDS ${inputs} "${PROJECT_SOURCE_DIR}/interfaces/riffle/calls.h"
    COMMENT "Bringing docs/requests.md up to date"
    VERBATIM)
add_custom_target(requests_page DEPENDS requests.checked)
