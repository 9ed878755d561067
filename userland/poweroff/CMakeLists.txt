riffle_program(NAME poweroff SOURCES poweroff.c DESTINATION /sbin)
