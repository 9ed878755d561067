"""`riffle cc --cfi`: an --asr program whose link adds the checks of llvm-passes/cfi."""

from riffle.cc.asr import COMPILER_SECTION, AsrToolchain
from riffle.cc.asr_options import AsrOptions
from riffle.cc.command_line import CommandLine
from riffle.cc.link_inputs import Object, archive_members
from riffle.cc.toolchain import quietly
from riffle.errors import UsageError, say
from riffle.paths import LIBC

HELP = """
  --cfi[=PART]          let an indirect call reach only a function of its type, and a return only
                        its caller. PART is call-targets or shadow-stack. It implies --asr. Give it
                        to compile and to link. See docs/control-flow.md
"""
CALL_TARGETS = "call-targets"
SHADOW_STACK = "shadow-stack"
HANDLERS = {CALL_TARGETS: "__cfi_bad_call", SHADOW_STACK: "__cfi_bad_return"}
GUARDED_ASSEMBLY = LIBC.with_name("guarded.a")


def take_cfi_options(words: list[str]) -> tuple[set[str], list[str]]:
    """Return the parts that were asked for, and the other words."""
    parts: set[str] = set()
    for word in (it for it in words if it.startswith("--cfi")):
        name, equals, value = word.partition("=")
        asked = value.split(",") if equals else list(HANDLERS)
        if name != "--cfi" or not set(asked) <= set(HANDLERS):
            forms = ", ".join(f"--cfi={it}" for it in HANDLERS)
            raise UsageError(f"{word}: expected --cfi, {forms}")
        parts.update(asked)
    return parts, [it for it in words if not it.startswith("--cfi")]


class CfiToolchain(AsrToolchain):
    def __init__(self, command: CommandLine, asr: AsrOptions, parts: set[str]) -> None:
        for mode in sorted(command.link_modes & {"-no-pie", "-r", "-nostdlib", "-nodefaultlibs"}):
            raise UsageError(f"{mode} does not go with --cfi")
        # Among the user's own options, which --asr-structs keeps for compiling the file again.
        if CALL_TARGETS in parts and "-S" not in command.compiler_options:
            command.compiler_options[:0] = quietly("-fsanitize=kcfi")
        super().__init__(command, asr)
        self.parts = parts

    def libraries(self) -> list[str]:
        guarded = [str(GUARDED_ASSEMBLY)] if SHADOW_STACK in self.parts else []
        return [*guarded, *super().libraries()]

    def prepare_link(self, objects: list[Object]) -> list[str]:
        for item in objects:
            if not item.has_bitcode and item.section(COMPILER_SECTION):
                say(f"warning: {item.name} was compiled without --cfi, so its code is unguarded")
        if SHADOW_STACK in self.parts:
            objects += archive_members(GUARDED_ASSEMBLY, is_lazy=True)
        options = []
        for part, handler in HANDLERS.items():
            options += ["-mllvm", f"-riffle-{part}={int(part in self.parts)}"]
            options += [f"--undefined={handler}"] * (part in self.parts)
        return options
