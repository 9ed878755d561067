"""ps, top, free and dmesg."""


def table(heading, lines):
    rows = [dict(zip(heading.split(), line.split(), strict=True)) for line in lines]
    return {row["PID"]: row for row in rows}


def test_ps_shows_each_process_with_its_state(guest):
    output = guest.check("sleep 1000 & kill -STOP $!; echo $$ $!; ps; kill -KILL $!")
    first, heading, *lines = output.splitlines()
    shell, sleeper = first.split()
    rows = table(heading, lines)
    assert (rows["1"]["COMMAND"], rows["1"]["USER"], rows["1"]["PPID"]) == ("init", "root", "0")
    assert (rows[sleeper]["STATE"], rows[sleeper]["PPID"]) == ("T", shell)
    assert [row["STATE"] for row in rows.values() if row["COMMAND"] == "ps"] == ["R"]


def test_ps_lists_many_processes(guest):
    output = guest.check("for n in $(seq 80); do sleep 1000 & done; ps")
    assert len(output.splitlines()) > 80


def test_top_puts_the_busy_process_first(guest):
    output = guest.check("while :; do :; done & echo $!; top -n 3 -d 0.3; kill -KILL $!")
    busy, *lines = output.splitlines()
    firsts = [lines[index + 2] for index, line in enumerate(lines) if line.startswith("up ")]
    assert len(firsts) == 3
    assert busy in table(lines[1], firsts)


def test_free_sees_memory_that_is_taken(guest):
    before, during = (
        [int(word) for word in line.split()[1:]]
        for line in guest.check(
            """free -m; lua -e 'text = ("x"):rep(32 << 20); os.execute("free -m")'"""
        ).splitlines()
        if line.startswith("Mem:")
    )
    assert before[0] == during[0] > 900
    assert during[1] - before[1] >= 24


def test_dmesg_prints_the_log_for_root_alone(guest):
    lines = guest.check("dmesg").splitlines()
    assert lines
    assert lines[0] in guest.log
    result = guest.run("su user -c dmesg")
    assert (result.status, result.output, result.errors) == (1, "", "dmesg: only root may\n")


def test_a_bad_argument_is_named(guest):
    for command in ("ps", "free", "dmesg", "top -d", "top -n", "su", "passwd"):
        result = guest.run(f"{command} --bogus")
        assert (result.status, result.errors.count("\n")) == (2, 1), result
        assert "--bogus" in result.errors
