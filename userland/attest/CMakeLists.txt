riffle_program(NAME attest-offer SOURCES offer.c ../manager/manager.c DESTINATION /bin
               OPTIONS -D_GNU_SOURCE)
riffle_program(NAME attest-relay SOURCES relay.c ../manager/manager.c DESTINATION /sbin)
