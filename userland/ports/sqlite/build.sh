. "$RECIPE/../common.sh"

debian_patches 41-fix_a_bug_in_the_NOT_NULL-IS_NULL_optimization 42-CVE-2025-6965

# The host's tools join the sources into one file.
make -f Makefile.linux-gcc TOP=. BCC=cc sqlite3.c shell.c
mkdir joined
cp sqlite3.c sqlite3.h shell.c joined
cd joined

# A commit is the removal of the journal, which SQLite's usual level of 2 doesn't sync. This
# version obeys a default of 3 only after a PRAGMA.
sed -i '/^    pPager->fullSync = 1;/{n;s/extraSync = 0/extraSync = SQLITE_DEFAULT_SYNCHRONOUS == 3/}' sqlite3.c
program_from_folder -DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION -DSQLITE_OMIT_WAL \
    -DSQLITE_MAX_MMAP_SIZE=0 -DSQLITE_ENABLE_MATH_FUNCTIONS -DHAVE_USLEEP -DUSE_PREAD \
    -DSQLITE_DEFAULT_SYNCHRONOUS=3

"$CC" -I. -c ../test/speedtest1.c
"$LLD" -r --unique speedtest1.o sqlite3.o -o "$PREFIX/speedtest1.o"
