"""Packages build under `riffle env` as they are, and find none of the host's libraries."""

import textwrap

PROGRAM = r"""
    #include <stdio.h>
    #include <sys/utsname.h>
    int main(void) { struct utsname names; uname(&names); return puts(names.sysname) < 0; }
"""


def write(folder, **files):
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(textwrap.dedent(text).lstrip())


def install_library(place):
    """`answer` needs `half`, which only a static link has to name."""
    write(
        place.folder,
        half_c="int half(void) { return 21; }",
        answer_c="int half(void); int answer(void) { return 2 * half(); }",
        answer_h="int answer(void);",
        use_c="#include <answer.h>\nint main(void) { return answer(); }",
        answer_pc="""
            prefix=/usr/local
            Name: answer
            Description: answers
            Version: 1
            Cflags: -I${prefix}/include
            Libs: -L${prefix}/lib -lanswer
            Libs.private: -lhalf
        """,
    )
    place.check("""set -e; top=$PREFIX_FOLDER; mkdir -p $top/include $top/lib/pkgconfig
        $CC -c half.c answer.c; cp answer.h $top/include; cp answer.pc $top/lib/pkgconfig
        for name in half answer; do $AR rc $top/lib/lib$name.a $name.o; done""")


def test_make_with_a_generator_and_a_compiler_of_its_own_choice(under_env):
    recipe = (
        "out: a b\n\t./a >$@; ./b >>$@\na: a.c\n\tgcc $< -o $@\nb: a.c\n\t$(CC_FOR_BUILD) $< -o $@"
    )
    write(under_env.folder, a_c=PROGRAM, Makefile=recipe)
    assert under_env.check("make -s -j2; cat out") == "Riffle\nRiffle\n"


def test_old_c_is_a_warning_unless_errors_are_asked_for(under_env):
    write(under_env.folder, old_c='main() { write(1, "old", 3L); return 0; }')
    assert under_env.check("$CC old.c -o old 2>/dev/null && ./old") == "old"
    assert under_env.run("$CC -Werror -fno-builtin -c old.c").status == 1


def test_uname_answers_as_in_the_guest(under_env):
    script = "uname; uname -a; uname -mr; uname -s -p; uname --machine"
    assert under_env.check(script) == under_env.check(f"calls shell '{script}' 9>&-")
    assert under_env.run("uname -x").status == 1


def test_autoconf(under_env):
    configure = r"""
        AC_INIT([probe], [1])
        AC_CANONICAL_HOST
        AC_PROG_CC
        AC_CHECK_HEADER([gnu/libc-version.h], [glibc=yes], [glibc=no], [ ])
        AC_RUN_IFELSE([AC_LANG_PROGRAM([#include <stdio.h>],
                                       [return !fopen("conftest.out", "w");])],
                      [ran=$(ls conftest.out)], [ran=failed], [ran=cross])
        echo "$build $host_os $cross_compiling $glibc $ran $enable_shared" >result
    """
    write(under_env.folder, configure_ac=configure)
    under_env.check("cp /usr/share/misc/config.* . && autoconf && ./configure")
    result = (under_env.folder / "result").read_text()
    assert result == "x86_64-pc-riffle riffle no no conftest.out no\n"


def test_prefix_and_pkg_config(under_env):
    install_library(under_env)
    assert under_env.check("pkg-config --list-all").split()[::3] == ["answer", "answers"]
    flags = under_env.check("$PKG_CONFIG --cflags --libs answer")
    top = under_env.variables["PREFIX_FOLDER"]
    assert flags.split() == [f"-I{top}/include", f"-L{top}/lib", "-lanswer", "-lhalf"]
    assert under_env.run("cc use.c -lanswer -lhalf && ./a.out").status == 42


def test_cmake(under_env):
    install_library(under_env)
    project = """
        cmake_minimum_required(VERSION 3.20)
        project(Probe C)
        find_package(ZLIB)
        find_path(HOST_HEADER gnu/libc-version.h)
        find_library(ANSWER answer REQUIRED)
        try_run(status built "${CMAKE_BINARY_DIR}" "${CMAKE_SOURCE_DIR}/a.c"
                RUN_OUTPUT_VARIABLE said)
        file(WRITE "${CMAKE_BINARY_DIR}/result"
             "${CMAKE_SYSTEM_NAME} ${UNIX} ${ZLIB_FOUND} ${HOST_HEADER} ${said}")
        add_executable(use use.c)
        target_link_libraries(use "${ANSWER}" half)
        enable_testing()
        add_test(NAME use COMMAND sh -c "$<TARGET_FILE:use>; test $? = 42")
    """
    write(under_env.folder, a_c=PROGRAM, CMakeLists_txt=project)
    under_env.check("cmake -B out && cmake --build out && ctest --test-dir out --no-tests=error")
    result = (under_env.folder / "out" / "result").read_text()
    assert result == "Riffle 1 FALSE HOST_HEADER-NOTFOUND Riffle\n"
