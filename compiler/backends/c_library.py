"""Assembles the runtime, each backend's functions and a scheme's templates into NAME.c and NAME.h."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from .. import __version__
from ..frontend.printer import spec_lines
from ..frontend.spec import Spec
from ..ir import statements as ir
from .c_backend import TEMPLATES, backend_text, runtime_source
from .memory import Memory, memory_needed
from .rehearsal import rehearsal_tables
from .scalar import Scalar
from .select import Target

STACK_LIMIT = 128 * 1024  # a function that needs more has a twin that takes its work space

_WORD_SOURCES = ("cpu.h", "wipe.h", "fp_scalar/words.h", "fp_scalar/montgomery.h", "plain.h", "inverse.h")


@dataclass(frozen=True)
class Code:
    """One backend: its program for one call, and perhaps one with an instance in each lane.

    A call that can have threads runs `forked`, if there is one. It takes less time, but more work in all.
    """

    single: Target
    batch: Target | None = None
    forked: Target | None = None
    single_cost: int = 1  # of some typical work
    batch_cost: int = 0  # of the same in every lane

    @property
    def fewest(self) -> int:
        """The instances for which the batch code beats as many calls."""
        return self.batch_cost // self.single_cost + 1

    @property
    def targets(self) -> tuple[Target, ...]:
        return tuple(self.roles.values())

    @property
    def roles(self) -> dict[str, Target]:
        """By the members of rt_backend."""
        roles = {"single": self.single, "batch": self.batch, "forked": self.forked}
        return {role: target for role, target in roles.items() if target}


@dataclass(frozen=True)
class Assembly:
    """A library before it is text. `sources` are the runtime files that its templates need besides."""

    spec: Spec
    codes: Sequence[Code]
    sources: tuple[str, ...] = ()
    batches: bool = False  # whether it has _batch functions, even if no backend has code for them
    scheme_frames: int = 0  # the stack that the templates' own functions use
    lean: bool = False  # whether an optimised call reserves only `optimised_frames`
    scheme_work: int = 0  # what they keep in the work space

    @cached_property
    def cores(self) -> int:
        return self.spec.cores if self.batches else max(code.single.program.cores for code in self.codes)

    @cached_property
    def memory(self) -> Memory:
        """Of a call for one instance."""
        targets = [target for code in self.codes for target in code.targets if target is not code.batch]
        return memory_needed(targets, self.cores)

    @cached_property
    def batch_memory(self) -> Memory:
        return memory_needed([target for code in self.codes for target in code.targets], self.cores)

    @property
    def stack_bytes(self) -> int:
        return self.batch_memory.stack + self.scheme_frames + self.scheme_work

    @property
    def work_bytes(self) -> int:
        return self.batch_memory.work + self.scheme_work

    @cached_property
    def values(self) -> dict[str, object]:
        """What every template may use."""
        return {
            "version": __version__,
            "name": self.spec.name,
            "upper": self.spec.name.upper(),
            "spec_lines": spec_lines(self.spec),
            "assembly": self,
            "codes": self.codes,
            "backend_names": [code.single.layout.name for code in self.codes],
            "fp_bytes": self._words.fp_bytes,
            "failures": {failure.name: failure.value for failure in ir.Failure},
        }

    def render(self, template: str, values: Mapping[str, object]) -> dict[str, str]:
        """From the templates TEMPLATE.c.j2 and TEMPLATE.h.j2, which extend library.c.j2 and library.h.j2."""
        name, common = self.spec.name, {**self.values, **values}
        header = TEMPLATES.get_template(f"{template}.h.j2").render(common)
        # The public names stay out of the text until the internal ones have stepped aside.
        source = TEMPLATES.get_template(f"{template}.c.j2").render(
            common, **self._internals(), spec_lines=["@spec@"], name="@name@", upper="@NAME@"
        )
        declared = re.sub(r"(?s)/\*.*?\*/", "", header)
        public = set(re.findall(rf"\b(?:{name}|{name.upper()})(?:_\w+)?\b", declared))
        if clashes := sorted(each for each in public if re.match(r"(?i)(?:rt|ifma|avx2|scalar)_\w", each)):
            source = re.sub(rf"\b(?:{'|'.join(clashes)})\b", r"isogc_\g<0>", source)
        source = source.replace("@spec@", "\n *   ".join(spec_lines(self.spec)))
        return {
            f"{name}.c": source.replace("@name@", name).replace("@NAME@", name.upper()),
            f"{name}.h": header,
        }

    @property
    def _words(self) -> Scalar:
        words = self.codes[-1].single.layout
        assert isinstance(words, Scalar), "every library has the scalar backend"
        return words

    def _internals(self) -> dict[str, object]:
        programs = [target.program for code in self.codes for target in code.targets]
        statements = [statement for program in programs for statement in program.statements()]
        entries = [entry for program in programs for entry in program.entries]
        draws = any(isinstance(s, ir.Seed) for s in statements)
        solves: set[str] = {s.function for s in statements if isinstance(s, ir.Solve)}
        solves |= {s.question for s in statements if isinstance(s, ir.Test)}
        paths = (
            *_WORD_SOURCES,
            *(f"{function}.h" for function in ("root", "square") if function in solves),
            *(["shake.h", "draw.h"] * draws),
            "call.h",
            *(["threads.h"] * (self.cores > 1)),
            "fork.h",
            *(["team.h"] * any(isinstance(s, ir.Team) for s in statements)),
        )
        return {
            "platform": runtime_source("platform.h"),
            "constants": list(self._words.word_constants()),
            "draws": draws,
            "entries": list(dict.fromkeys(entry.name for entry in entries)),
            "buffers": list(dict.fromkeys(name for entry in entries for name in entry.buffers)),
            "sources": [runtime_source(path) for path in paths],
            "backends": [
                backend_text(target, self._words, None if target is code.single else code.single)
                for code in self.codes
                for target in code.targets
            ],
            "later_sources": [
                runtime_source(path)
                for path in ("dispatch.h", *["batch.h"] * self.batches, *self.sources)
                if path not in paths
            ],
            "rehearsal": rehearsal_tables(self.codes[-1].single),
        }
