# The descriptions of the common terminals, which curses and readline look up by $TERM.
riffle_third_party(NAME terminfo
    SOURCE ncurses ncurses_6.4.orig.tar.gz
        6931283d9ac87c5073f30b6290c4c75f21632bb4fc3603ac8100812bed248159
    SCRIPT build.sh
    INPUTS terminals)
riffle_install(TREE "${RIFFLE_THIRD_PARTY}/terminfo/root" AS /
    DEPENDS third_party_terminfo "${RIFFLE_THIRD_PARTY}/terminfo.stamp")
