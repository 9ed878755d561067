# Compiles the files of $FOLDER as one translation unit, since parsing LLVM's headers is nearly all
# of the work.
for source in "$ROOT/llvm-passes/$FOLDER"/*.cpp; do
    printf '#include "%s/%s"\n' "$FOLDER" "${source##*/}"
done > unity.cpp

# shellcheck disable=SC2086 # $FLAGS is a list of words
"$CXX" $FLAGS -I"$ROOT/llvm-passes" -I"$ROOT" -I"$ROOT/interfaces" -I"$ROOT/lib/include" \
    -ffile-prefix-map="$ROOT/=" -c unity.cpp -o "$PREFIX/unity.o"
