foreach(name dmesg free ps queues top)
    riffle_program(NAME ${name} SOURCES ${name}.c listing.c ../common/manager.c ../common/screen.c
        DESTINATION /bin)
endforeach()
