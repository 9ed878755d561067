# Usage: pipeline.sh INPUT MOVES. Lua's output is held back at a gate, so that while vfs and pm move,
# the input file is open, a pipe is full, and this shell is waiting. Then they go on moving until the
# pipeline has finished.
set -e
mkfifo gate
(
    moves=0
    while [ "$moves" -lt "$2" ] || [ ! -e finished ]; do
        rerand vfs pm || touch failed
        moves=$((moves + 1))
        if [ "$moves" -eq $(($2 / 2)) ]; then echo >gate; fi
    done
) &
lua -e 'for line in io.lines() do io.write(line:reverse():upper(), " ", #line, "\n") end' <"$1" |
    { read -r _ <gate; sort; } | sha256sum
touch finished
wait
[ ! -e failed ]
