. "$RECIPE/../common.sh"

# A function that ends by setting an element of a local array would use it after freeing the array.
sed -i '/execute body/a\	if (y->ctype == OCELL && y->csub == CVAR) y = True;' run.c

bison -d awkgram.y
cc maketab.c -o maketab
./maketab awkgram.tab.h >proctab.c
rm maketab.c
program_from_folder

cp -R testdir "$PREFIX/tests"
