"""Writes the fuzzer's shapes from the tables of requests: make_shapes.py OUTPUT.

Each member and buffer gets a kind of value by its name, so that calls get deep. One that these
lists lack gets small numbers or plain bytes, so a new request needs no line here.
"""

import re
import sys
from pathlib import Path

from riffle.requests.tables import kernel_calls, protocols_of, run_clang, system_headers

# A name is a member's, alone or after its request or its struct. The longer form is tried first.
FIELDS = {
    "ZERO": "reserved socket patience_ns vfs_path.mode VFS_TRUNCATE.flags vm_heap_object.alignment "
    "VM_UNMAP.flags VFS_MOUNT.flags VFS_CHANGE_DIRECTORY.flags VFS_RENAME.flags "
    "control_size protocol",
    "UP_TO_16": "request vm_heap_arm.count generation resource id vfs_queue.capacity message_size "
    "pm_wait.options VM_PROTECT.access",
    "DESCRIPTOR": "descriptor target",
    "DIRECTORY": "directory new_directory",
    "OPEN_FLAGS": "VFS_OPEN.flags vfs_queue.flags",
    "PIPE_FLAGS": "vfs_pipe.flags vfs_duplicate.flags vfs_socket_pair.flags",
    "AT_FLAG": "vfs_path.flags",
    "MODE": "VFS_OPEN.mode VFS_CHANGE_MODE.mode VFS_MAKE_DIRECTORY.mode VFS_MAKE_NODE.mode",
    "LOCK_COMMAND": "vfs_lock.command",
    "FILE_CONTROL": "VFS_FILE_CONTROL.command",
    "DEVICE_CONTROL": "VFS_DEVICE_CONTROL.command tty_control.request",
    "PROCESS": "pid process parent process_group session pm_wait.id pm_join.id "
    "pm_schedule.id thread target_thread counted_thread token who",
    "SIGNAL": "signal status",
    "USER": "user group real effective saved",
    "SLOT_SIZE": "capacity",
    "FAMILY": "family",
    "MESSAGE_FLAGS": "net_call.flags",
    "LEVEL": "level",
    "SOCKET_VALUE": "net_call.value vfs_socket_pair.type",
    "OFFSET": "offset position start length size nanoseconds soft remaining_ns interval_ns "
    "period_ns VFS_FILE_CONTROL.value",
    "PAGE_OFFSET": "vfs_map.offset",
    "DEADLINE": "deadline_ns",
    "ADDRESS": "address pages",
    "PAGES": "vm_stack.size guard_size head_size pm_thread_exit.size "
    "vfs_map.size vm_range.size vm_heap_break.size KERNEL_BULK_CREATE.size",
    "ANYTHING": "signals hard seconds space physical program grant pm_kill.value",
    "COMPONENT": "name",
}
BUFFERS = {
    "PATH": "path new_path target name new_name",
    "STRINGS": "strings",
    "ADDRESS": "address",
    "POLLS": "polls",
    "ATTESTATION": "challenge",
    "MUCH_ROOM": "answer",
}
# These end the caller, or are slow, so only one in so many is made.
RARITY = {
    100: "PM_EXIT PM_THREAD_CREATE",
    60: "KERNEL_ABORT KERNEL_UPCALL_REGISTER KERNEL_UPCALL_RETURN KERNEL_MOVE_PUBLISH KERNEL_LOG "
    "PM_THREAD_EXIT",
    30: "VFS_SYNC_ALL",
    8: "VFS_SYNC VFS_CHANGE_DIRECTORY VFS_MOUNT VFS_UNMOUNT ATTEST_HAS_KEY ATTEST_OFFER "
    "ATTEST_FOLLOW VFS_CHANGE_ROOT",
    4: "PM_FORK VFS_UMASK VFS_DESCRIBE_MOUNT VFS_PIPE VFS_SOCKET_PAIR",
    2: "VFS_CLOSE VFS_UNMAP VFS_SYNC_MAPPED PM_TIMER PM_TIMER_DELETE",
}
MEMBER = re.compile(r"^ *\d+ \|( +)(\S.*?) ?(\w*)$", re.MULTILINE)


def choose(choices, names, otherwise):
    found = (choice for name in names for choice, text in choices.items() if name in text.split())
    return next(found, otherwise)


def members(layouts, tag):
    """Yield each plain member's path from the struct, and the tag of the struct that holds it."""
    dump = re.search(rf"\| struct {tag}\n(.*?)\| \[sizeof", layouts, re.DOTALL)[1]
    outer = []
    for indent, kind, name in MEMBER.findall(dump):
        del outer[len(indent) // 2 - 1 :]
        if kind.startswith(("struct ", "union ")):
            outer.append((name, kind.split()[1]))
        else:
            path = ".".join([*(it for it, _ in outer if it), name])
            yield path, outer[-1][1] if outer else tag


def field_kind(request, tag, name):
    otherwise = "BOOLEAN" if name.startswith("is_") else "UP_TO_3"
    return "FIELD_" + choose(FIELDS, (f"{request}.{name}", f"{tag}.{name}", name), otherwise)


def shape(name, fields, buffers=(), reply=None):
    return (
        f"    {{.type = {name}, .rarity = {choose(RARITY, [name], 1)},"
        f" .reply_bytes = {f'sizeof(struct {reply})' if reply else 0},"
        f" .buffers = {{{', '.join(buffers)}}}, .fields = {{{', '.join(fields)}}}}},\n"
    )


def request_shape(request, layouts):
    fields = [
        f"MEMBER({request.payload}, {path}, {field_kind(request.name, tag, path.split('.')[-1])})"
        for path, tag in (members(layouts, request.payload) if request.payload else ())
    ]
    buffers = [
        f"[{it.position}] = LEND_"
        + choose(BUFFERS, [it.name], "BYTES" if it.use == "READS" else "ROOM")
        for it in request.buffers
    ]
    return shape(request.name, fields, buffers, request.reply)


def call_shape(call):
    kinds = [
        "FIELD_POINTER" if it.use in ("READS", "FILLS") else field_kind(call.constant, "", it.name)
        for it in call.arguments or ()
    ]
    return shape(call.constant, [f"ARGUMENT({at}, {kind})" for at, kind in enumerate(kinds)])


def table(name, shapes):
    return f"MAY_BE_UNUSED static const struct shape {name}_shapes[] = {{\n{''.join(shapes)}}};\n"


def main():
    parts = [table("kernel", map(call_shape, kernel_calls()))]
    for header in system_headers():
        options = ("-fsyntax-only", "-Xclang", "-fdump-record-layouts-complete")
        layouts = run_clang(header, "", *options)
        for protocol in protocols_of(header):
            shapes = (request_shape(it, layouts) for it in protocol.requests)
            parts += [f'#include "interfaces/protocols/{header.name}"\n']
            parts += [table(protocol.name.lower(), shapes)]
    Path(sys.argv[1]).write_text("".join(parts))


if __name__ == "__main__":
    main()
