. "$RECIPE/../common.sh"

rm bzip2recover.c dlltest.c mk251.c spewG.c unzcrash.c
program_from_folder -D_FILE_OFFSET_BITS=64
other_names bzip2 bunzip2 bzcat

# Its own test data: each .ref compresses to its .bz2, at the level of its number.
cp sample[123].ref sample[123].bz2 "$PREFIX/source"
