riffle_program(NAME ps SOURCES ps.c DESTINATION /bin)
