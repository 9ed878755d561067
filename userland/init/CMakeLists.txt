riffle_program(NAME init DESTINATION /sbin OPTIONS -D_GNU_SOURCE
               SOURCES attestation.c channel.c console.c execute.c get.c hard_links.c main.c
                       messages.c processes.c put.c shares.c agent/agent.c agent/start.c)
