"""`riffle run --with`, on a recipe of one's own."""

import pytest

from riffle.building.port_builds import sources_of

[BZIP2] = sources_of("bzip2")
SOURCE = f"# source: {BZIP2.package} {BZIP2.file} {BZIP2.sha256}\n"
RECIPE = f"""\
{SOURCE}
echo 'int main(void) {{ return sizeof(long) != 8; }}' >probe.c
$CC probe.c -o probe
./probe
make CC="$CC" bzip2recover
install -D bzip2recover "$DESTDIR/usr/bin/recover"
ln "$DESTDIR/usr/bin/recover" "$DESTDIR/usr/bin/twin"
"""


def test_a_port_is_built_once_and_leaves_no_file_on_a_disk(riffle, tmp_path):
    (tmp_path / "recover.sh").write_text("\ufeff" + RECIPE, newline="\r\n")
    (tmp_path / "recover" / "etc").mkdir(parents=True)
    (tmp_path / "recover" / "etc" / "extra").write_text("extra\n")
    assert riffle("disk", "disk", "--size", "32M").status == 0
    run = ("run", "--disk", "disk", "--exec", "cat /etc/extra; twin 2>&1")
    first = riffle(*run, "--with", "./recover.sh", timeout=600)
    assert first.output.startswith("extra\nbzip2recover 1.0.8"), first
    second = riffle(*run, "--with", "./recover.sh")
    assert (second.output, second.errors) == (first.output, "")
    assert riffle(*run).status == 127


@pytest.mark.parametrize(
    ("recipe", "complaint"),
    [
        (b"make\n", "# source:"),
        (f"{SOURCE}# need: zlib\n".encode(), "own.sh:2"),
        (f"{SOURCE}# needs: nothing\n".encode(), "no port is named nothing"),
        (f"{SOURCE}# needs: own.sh\n".encode(), "needs itself"),
        (f"{SOURCE}# asr: true\n".encode(), "yes or no"),
        (SOURCE.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_recipe_is_refused(riffle, tmp_path, recipe, complaint):
    (tmp_path / "own.sh").write_bytes(recipe)
    result = riffle("run", "--with", "own.sh", "--exec", "true")
    [line] = result.errors.splitlines()
    assert result.status == 2 and complaint in line


def test_a_recipe_that_fails_runs_no_command(riffle, tmp_path):
    (tmp_path / "own.sh").write_text(f"{SOURCE}echo no luck; false; true\n")
    result = riffle("run", "--with", "own.sh", "--exec", "echo ran")
    assert (result.status, result.output) == (125, "")
    assert "no luck" in result.errors
