# Drivers with planted faults, for test/system/devices and test/system/rerand.
set(virtio "${PROJECT_SOURCE_DIR}/drivers/virtio")
riffle_component(NAME stray TEST_ONLY SOURCES stray.c "${virtio}/device.c" "${virtio}/queue.c")
riffle_component(NAME brittle TEST_ONLY SOURCES brittle.c)

_riffle_archive("${CMAKE_CURRENT_BINARY_DIR}/stray.component" stray)
add_custom_target(test_drivers DEPENDS stray.component)
cmake_language(DEFER DIRECTORY "${PROJECT_SOURCE_DIR}"
               CALL add_dependencies system_programs test_drivers brittle)
