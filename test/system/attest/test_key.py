"""Only `attest` gets the memory key from the kernel, and no user finds either key."""

from riffle.attest import keys

PROBE = """
#include <riffle/component.h>
#include <riffle/measure.h>

static void start(void)
{
    uint8_t key[MEASURE_KEY_BYTES];
    component_log("asked for the key: %d", kernel_measure_key(key));
}

const struct component component = {.start = start};
"""
EPERM = 1
PIECE_BYTES = 8


def test_another_component_is_refused_the_key_even_with_every_right(riffle, tmp_path):
    """test_rights.c shows that no program has that kernel call at all."""
    (tmp_path / "probe.c").write_text(PROBE)
    (tmp_path / "manifest").write_text("kernel memory process manage assign dma power entropy\n")
    assert riffle("cc", "--component", "probe.c", "manifest", "-o", "probe").status == 0
    assert riffle("attest", "keygen", "key").status == 0
    result = riffle(
        *("run", "--attest-key", "key", "--put", "probe:/root/probe", "--exec"),
        "service start ./probe && until dmesg | grep 'asked for the key'; do sleep 0.1; done",
    )
    assert result.output.endswith(f"asked for the key: {-EPERM}\n"), result


def test_root_cannot_start_a_component_that_has_the_right_to_the_key(riffle, tmp_path):
    (tmp_path / "probe.c").write_text(PROBE)
    (tmp_path / "manifest").write_text("kernel measure\n")
    assert riffle("cc", "--component", "probe.c", "manifest", "-o", "probe").status == 0
    result = riffle("run", "--put", "probe:/root/probe", "--exec", "service start ./probe")
    assert result.status == 1
    assert "only the system's own components may have `kernel measure`" in result.errors


def holds_part_of(secret, gathered):
    pieces = [secret[at : at + PIECE_BYTES] for at in range(0, len(secret), PIECE_BYTES)]
    return any(piece in gathered or piece.hex().encode() in gathered for piece in pieces)


def test_a_user_finds_no_key_in_any_file_device_answer_page_or_log(boot, tmp_path):
    key = keys.KeyFile(tmp_path / "key")
    keys.generate(key.path)
    guest = boot("inspect=on", "rerand=off", memory=128 << 20, attest_key=key.path)
    guest.check("until ps | grep -q ' attest-relay$'; do sleep 0.1; done")  # so it has the key
    # Each of these frees pages that held the key.
    guest.check("rerand attest attest && service crash attest")
    guest.check("until service list | grep -q '^attest  *running'; do sleep 0.1; done")

    def gather(command):
        return guest.run(f"su user -c '{command}'")

    answers = gather(guest.program("gather_answers"))
    assert answers.status == 0, answers.errors
    assert b"RFAT" in answers.stdout
    files = gather("find / -type f -exec cat {} +").stdout
    assert b"root:x:0:0" in files
    reports = gather("dmesg; ps; rerand log; rerand layout attest; hardening; env").stdout
    for gathered in (answers.stdout, files, reports, guest.log.encode()):
        assert not holds_part_of(key.memory, gathered)
        assert not holds_part_of(key.path_secret, gathered)
