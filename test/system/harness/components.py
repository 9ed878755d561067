"""What the guest's `rerand` says about its components."""

import json

from harness.guest import Guest
from harness.shell import Shell
from riffle.paths import BUILD


def status(guest: Guest | Shell) -> dict[str, dict]:
    return {row["name"]: row for row in json.loads(guest.check("rerand status --json"))}


def layout(guest: Guest, name: str) -> dict:
    return json.loads(guest.check(f"rerand layout {name} --json"))


def moves(guest: Guest) -> list[dict]:
    return json.loads(guest.check("rerand log --json"))


def start_cases(guest: Guest) -> None:
    """Start the component of test/migrate, which is not on the system image."""
    guest.put(BUILD / "test/migrate/cases.component", "cases.component")
    guest.check("service start ./cases.component")
