. "$RECIPE/../common.sh"

# The source has no configure script. Of its stand-ins for library functions, only glob is needed.
cd src
cp "$RECIPE/config.h" .
cp ../lib/glob.c .
cp ../lib/glob.in.h glob.h
rm amiga.c getopt.[ch] getopt1.c loadapi.c remote-cstms.c vms*.c
program_from_folder -DHAVE_CONFIG_H -I.
