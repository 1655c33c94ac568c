import ctypes

import numpy as np
import pytest

from gregaria.lanes.native import address_of
from gregaria.lanes.program import WIDTH, Program
from gregaria.lanes.vectors import F32, I32

_ELEMENTS = {np.dtype(np.float32): F32, np.dtype(np.uint32): I32}


@pytest.fixture(scope="session")
def on_lanes():
    """Compile `formula`, which makes a list of values from an array of rows, and run it down the columns."""

    def run(formula, rows, out_type=np.float32):
        program = Program({"rows": _ELEMENTS[rows.dtype], "out": _ELEMENTS[np.dtype(out_type)]})
        with program.each_vector():
            values = formula(program.arrays["rows"])
            for index, value in enumerate(values):
                program.arrays["out"][index] = value
        function = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)(address_of(program.finish()))
        batches = rows.reshape(len(rows), -1, WIDTH).swapaxes(0, 1).copy()
        out = np.empty((len(batches), len(values), WIDTH), out_type)
        for batch, result in zip(batches, out, strict=True):
            function(batch.ctypes.data, result.ctypes.data)
        return out.swapaxes(0, 1).reshape(len(values), -1)

    return run
