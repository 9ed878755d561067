# Builds Lua in the guest, for devtools.sh.
CC = tcc
CFLAGS = -DLUA_USE_POSIX
OBJECTS = $(patsubst %.c,%.o,$(sort $(wildcard *.c)))

lua: $(OBJECTS)
	$(CC) -o $@ $(OBJECTS)
