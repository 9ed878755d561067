. "$RECIPE/../common.sh"

bison -d awkgram.y
cc maketab.c -o maketab
./maketab awkgram.tab.h >proctab.c
rm maketab.c
program_from_folder

cp -R testdir "$PREFIX/tests"
