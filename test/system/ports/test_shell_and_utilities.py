"""dash and busybox: each script must print in the guest what it prints with the host's tools."""

import os
import random
import subprocess
import tarfile

import pytest

SHELL_SCRIPTS = {
    "expansion": r"""
        v=a/b/c.tar.gz; echo ${v##*/} ${v%.*} ${#v} ${unset:-default} $((1 << 40 | 7 % 4))
        set -- 'one two' three; for word; do printf '[%s]' "$word"; done; IFS=:; echo "$*"
        case Main.c in [[:upper:]]*.[ch]) echo source;; esac; touch b a .c; echo * .[a-z] ~root
    """,
    "redirection": r"""
        exec 3>log; echo one >&3; { echo two; echo three >&2; } >&3 2>&1; exec 3>&-
        while read -r line; do echo "<$line>"; done <log
        cat <<-END
	$(echo nested `echo twice`)
	END
        mkfifo pipe; echo through >pipe & cat pipe; wait
    """,
    "processes": r"""
        (exit 3); echo $?; sleep 60 & kill -USR1 $!; wait $! 2>/dev/null; kill -l $?
        trap 'echo caught' HUP; kill -HUP $$; yes | head -n 2; missing 2>/dev/null || echo $?
        printf '#!/bin/sh\necho $1' >script; chmod +x script; ./script ran
    """,
}
UTILITY_SCRIPTS = {
    "sort": "sort -k2,2n -k1,1r words | cksum; cut -d' ' -f1 words | sort | uniq -c | sha1sum",
    "grep": r"grep -c 'ab\|ba' words; grep -Eno '^(.)c.* [0-9]{2}$' words; grep -vic A words",
    "sed": r"sed -n 's/^\([a-c]\+\)\(.*\) /\2-\1=/p' words | md5sum; sed '3,$d;y/abc/xyz/' words",
    "awk": "awk '{ s += $2; n[length($1)]++ } END { printf \"%.3f %d\\n\", s / NR, n[3] }' words",
    "text": """
        wc -l <words; head -n 2 words; tail -n 2 words; tr -d '[:digit:]' <words | tac | sha256sum
        seq -w 8 2 14 | paste - -; seq 5 | xargs -n 2 echo; expr 7 '*' 6; printf '%5.2f\\n' 3.14159
        echo text | tee copy | od -An -tx1; base64 copy; basename /a/b.c .c; dirname /a/b.c
    """,
    "compare": """
        sed 7d words >other; cmp -s words other || echo $?; diff -u words other | tail -n +3
        diff -u words other >change; patch words change >/dev/null; cmp words other && echo same
    """,
    "files": """
        mkdir -p a/b/c; cp words a/b/f; ln a/b/f a/hard; ln -s b/f a/soft; chmod 640 a/hard
        cp -a a d; mv d/b d/e; rm -r a; find d | sort; stat -c '%s %h %a %F' d/hard; ls -F d
        readlink d/soft; find d -type f -size +1 | sort
        dd if=d/hard bs=3 skip=2 count=4 2>/dev/null
        truncate -s 5 d/hard; cat d/e/f; test -L d/soft -a ! -e d/soft && echo dangling
    """,
    "archives": """
        mkdir in out; cp words in; ln -s words in/link; tar czf t.tgz in; tar xzf t.tgz -C out
        tar tzf t.tgz | sort; cmp out/in/link words && gzip -9 <words | gunzip | sha512sum
    """,
    "time": """
        date -u -d @4118068800 '+%F %T %a %j'; TZ=UTC touch -d '2001-02-03 04:05:06' file
        stat -c %Y file; timeout 0.1 sleep 60 2>/dev/null || echo stopped
        env -i A=b /bin/sh -c 'echo $A'
    """,
}
SCRIPTS = SHELL_SCRIPTS | UTILITY_SCRIPTS


def make_words():
    generator = random.Random(1)
    return "".join(
        f"{''.join(generator.choices('abcdef', k=generator.randint(1, 9)))} "
        f"{generator.randrange(10000)}\n"
        for _ in range(3000)
    )


@pytest.mark.parametrize("name", SCRIPTS)
def test_prints_what_the_host_prints(guest, tmp_path, name):
    (tmp_path / "words").write_text(make_words())
    guest.put(tmp_path / "words", "words")
    expected = subprocess.run(
        # A shell can't trap a signal that it finds ignored, as under nohup.
        ["env", "--default-signal", "/bin/sh", "-c", SCRIPTS[name]],
        cwd=tmp_path,
        env={"PATH": os.defpath, "LC_ALL": "C"},
        capture_output=True,
        text=True,
        check=True,
    )
    result = guest.run(SCRIPTS[name])
    assert (result.status, result.output) == (0, expected.stdout), result.errors


def test_the_host_reads_the_guests_archive(guest, tmp_path):
    guest.check("seq 20000 >numbers; chown user numbers; tar czf numbers.tgz numbers")
    guest.get("numbers.tgz", tmp_path / "numbers.tgz")
    with tarfile.open(tmp_path / "numbers.tgz") as archive:
        assert archive.getmember("numbers").uname == "user"
        assert archive.extractfile("numbers").read().split() == [b"%d" % n for n in range(1, 20001)]


def test_the_system_names_itself_and_its_users(guest):
    assert guest.check("uname -sm; whoami; id -u user") == "Riffle x86_64\nroot\n1000\n"


def test_vi_edits_a_file(guest):
    guest.write("note", "one\ntwo\n")
    guest.check("vi -c '%s/two/three/' -c wq note")
    assert guest.check("cat note") == "one\nthree\n"
