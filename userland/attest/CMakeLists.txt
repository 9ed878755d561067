riffle_program(NAME attest-offer SOURCES offer.c ../common/manager.c DESTINATION /bin
               OPTIONS -D_GNU_SOURCE)
riffle_program(NAME attest-relay SOURCES relay.c ../common/manager.c DESTINATION /sbin)
