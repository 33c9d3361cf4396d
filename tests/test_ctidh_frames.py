"""An optimised call wipes only the frames that it is said to use, so gcc's own figures must agree."""

import re
from functools import cache

from support.actions import preset
from support.workshop import installed

from isogc.backends.c_library import STACK_LIMIT, Code
from isogc.backends.select import BACKENDS
from isogc.driver.action import action_library, batched_keys
from isogc.driver.action_codes import priced
from isogc.schemes.ctidh import Ctidh
from isogc.tools.toolchain import Compiler, write_sources


def deepest_frames(call_graph):
    """Of gcc's -fcallgraph-info, by function."""
    own = {
        name: int(size) for name, size in re.findall(r'title: "(\S+)" label: "[^"]*?(\d+) bytes', call_graph)
    }
    calls = re.findall(r'sourcename: "(\S+)" targetname: "(\S+)"', call_graph)

    @cache
    def depth(name):
        return own.get(name, 0) + max(
            (depth(callee) for caller, callee in calls if caller == name), default=0
        )

    return {name.rpartition(":")[2]: depth(name) for name in own}


def test_no_backend_goes_deeper_than_the_wipe(tmp_path):
    spec = preset("ctidh2048")
    codes = [Code(priced(Ctidh, spec, backend).planned().target) for backend in BACKENDS]
    library = action_library(spec, batched_keys(spec, ""), codes, {})
    (source,) = write_sources(library.sources, tmp_path)
    Compiler((installed("gcc"),)).run(
        ["-O2", "-fcallgraph-info=su", "-c", source, "-o", tmp_path / "calls.o"]
    )
    depths = deepest_frames((tmp_path / "calls.ci").read_text())
    deepest = max(depth for name, depth in depths.items() if name.startswith(("ifma_", "avx2_", "scalar_")))
    assert 1024 < deepest < library.assembly.memory.optimised_frames - 1024
    assert library.report["call_stack_bytes"] < STACK_LIMIT - 4096
