"""git, ninja and GNU sed at their work. test_gnulib.py runs sed's own tests."""

import os
import random
import subprocess

from riffle.guest.shares import Share
from riffle.host import find_tool, install_packages

AUTHOR = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
NINJA_FILE = """\
rule compile
  command = cc -MD -MF $out.d -c $in -o $out
  depfile = $out.d
  deps = gcc
rule link
  command = cc $in -o $out
build main.o: compile main.c
build answer.o: compile answer.c
build main: link main.o answer.o
"""


def git(folder, *words):
    alone = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    command = [find_tool("git", "git"), "-C", folder, *AUTHOR, *words]
    return subprocess.check_output(command, env=alone, text=True)


def make_history(folder):
    choices = random.Random(1)
    folder.mkdir()
    git(folder, "init", "--quiet", "--initial-branch=main")
    (folder / "link").symlink_to("0/0.txt")
    for number in range(30):
        (folder / str(number % 5)).mkdir(exist_ok=True)
        (folder / f"{number % 3}.bin").write_bytes(choices.randbytes(50_000))
        for name in choices.sample(range(40), 10):
            with (folder / str(number % 5) / f"{name}.txt").open("a") as file:
                file.writelines(f"{choices.random()}\n" for _ in range(50))
        git(folder, "add", ".")
        git(folder, "commit", "--quiet", "--message", f"Change {number}")
        if number == 20:
            git(folder, "gc", "--quiet")


def test_git_clones_a_shared_repository_and_pushes_to_another(boot_with, tmp_path):
    origin, target = tmp_path / "origin", tmp_path / "target"
    shares = [Share(origin, "/mnt/origin", False), Share(target, "/mnt/target", True)]
    guest = boot_with("git", shares=shares)
    install_packages(["git"])
    make_history(origin)
    git(tmp_path, "init", "--quiet", "--bare", "--initial-branch=main", target)

    # By copying the objects' files, and by sending a pack.
    for name, address in (("copied", "/mnt/origin"), ("sent", "file:///mnt/origin")):
        result = guest.run(
            f"git clone -q {address} {name} && cd {name} && git fsck --full --strict && "
            "git status --short && git rev-parse HEAD",
            timeout=600,
        )
        assert (result.status, result.errors) == (0, "")
        assert result.output == git(origin, "rev-parse", "HEAD")

    commit = f"git {' '.join(AUTHOR)} commit -qam 'From the guest'"
    guest.check(
        f"cd sent && echo >0.bin && {commit} && git gc -q && git push -q /mnt/target", timeout=600
    )
    assert git(target, "fsck", "--full", "--strict") == ""
    assert git(target, "log", "-2", "--format=%s") == "From the guest\nChange 29\n"


def test_ninja_builds_a_program_and_then_only_what_changed(boot_with):
    guest = boot_with("ninja")
    guest.write("build.ninja", NINJA_FILE)
    guest.write("main.c", "int answer(void);\nint main(void) { return answer(); }\n")
    guest.write("answer.c", '#include "answer.h"\nint answer(void) { return ANSWER; }\n')
    guest.write("answer.h", "#define ANSWER 41\n")
    guest.check("touch -d 2001-01-01 *.c *.h")
    assert "[3/3]" in guest.check("ninja")
    assert guest.run("./main").status == 41
    assert guest.check("ninja") == "ninja: no work to do.\n"

    # Times on the disk may be coarse, so the change must come in a later second.
    assert "[2/2]" in guest.check("sleep 1; echo '#define ANSWER 42' >answer.h; ninja -l 1000")
    assert guest.run("./main").status == 42


def test_gnu_sed_takes_the_place_of_busyboxs(boot_with):
    guest = boot_with("sed")
    assert guest.check("sed --version").startswith("sed (GNU sed) 4.9")
    assert guest.check("LANG=C.UTF-8 sed -zE 's/\\w+/\\u&/g'", "é b\nc".encode()) == "É B\nC"
