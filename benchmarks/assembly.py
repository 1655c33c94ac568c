"""The kernel's cycles on processors that we may not have, as `llvm-mca` estimates them.

python -m benchmarks.assembly
"""

import re
import shutil
import subprocess
import sys
from unittest.mock import patch

import llvmlite.binding as llvm

from gregaria import Law
from gregaria.lanes.native import optimised
from gregaria.patches.kernel import write_kernel

AVX2_PROCESSORS = ("znver2", "znver3", "skylake")
X86 = "x86_64-unknown-linux-gnu"
# The inner loops before the last, which only closes a block, with the lanes that each takes at a time.
PASSES = {"move": 16, "rates": 32}


def assembly(cpu, patches=4, wide=False, triple=X86, law="logistic"):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(triple).create_target_machine(cpu, "", opt=3)
    with patch("gregaria.lanes.program.processor", return_value=(triple, cpu, "")):
        program = write_kernel(Law.read(law), patches, False, wide)
    return machine.emit_assembly(optimised(program, machine))


def cycles(text, cpu):
    """Returns each pass's cycles to move 16 lanes."""
    loops = [body for _, body in re.findall(r"^(\.LBB\w+):\n((?:\t.*\n)+?)\tj\w+\t\1$", text, re.MULTILINE)]
    found = {}
    for (name, lanes), body in zip(PASSES.items(), loops[-len(PASSES) - 1 : -1], strict=True):
        command = ["llvm-mca", f"-mtriple={X86}", f"-mcpu={cpu}", "-iterations=100"]
        report = subprocess.run(command, input=body, text=True, capture_output=True, check=True).stdout
        found[name] = round(int(re.search(r"Total Cycles: +(\d+)", report)[1]) / 100 * 16 / lanes)
    return found


if __name__ == "__main__":
    if not shutil.which("llvm-mca"):
        print("llvm-mca is not installed: apt-get install llvm")
        sys.exit()
    for cpu in AVX2_PROCESSORS:
        found = cycles(assembly(cpu), cpu)
        print(f"{cpu}: {sum(found.values())} cycles to move 16 lanes: {found}")
