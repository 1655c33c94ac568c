"""Compiled code round the kernel: fill its lanes, read the samples off their histories, summarise them."""

import math
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from gregaria.lanes.compiling import compiled
from gregaria.lanes.keys import subkey
from gregaria.lanes.native import call
from gregaria.lanes.vectors import WIDTH
from gregaria.patches import statistics
from gregaria.patches.kernel import (
    BLOCK,
    BLOCKS,
    BURN_IN,
    FEMALE,
    FEMALE_SHIFT,
    LEAVES,
    PATCH_SHIFT,
)

register_jitable(error_model="numpy")(statistics.persistence_and_evenness)
_summarise = compiled(statistics.summarise, _nrt=False)


class Buffers(NamedTuple):
    """The kernel's arguments: see `kernel.ARRAYS`."""

    sizes: np.ndarray
    patch_edges: np.ndarray
    theta: np.ndarray
    seeds: np.ndarray
    timed_moves: np.ndarray
    moves: np.ndarray
    holds: np.ndarray
    powers: np.ndarray
    snapshots: np.ndarray
    clocks: np.ndarray
    outcome: np.ndarray


class Details(NamedTuple):
    """What is kept of each simulation besides its statistics. Empty arrays keep nothing."""

    counts: np.ndarray  # (simulation, sample, sex, patch)
    log_clock: np.ndarray
    male_share: np.ndarray


class Machine(NamedTuple):
    """A simulator in the form that compiled code takes."""

    narrow_kernel: int
    wide_kernel: int
    buffers: Buffers
    columns: np.ndarray  # of theta, for each of the law's parameters; -1 takes the constant
    constants: np.ndarray
    pace_column: int  # -1 for a fixed pace
    timed_moves: int  # at a fixed pace; the most there is room for at a fitted one
    min_group_size: int
    covariance_offset: float
    adjacent: np.ndarray
    counts: np.ndarray  # scratch: (sample, sex, patch)
    blocks: np.ndarray  # scratch: (sample, lane)
    details: Details

    @staticmethod
    def compiled_simulate() -> object:
        return simulate_rows


@compiled
def simulate_rows(machine: Machine, theta: np.ndarray, keys: np.ndarray, out: np.ndarray) -> None:
    """Row i of `out` gets the statistics of one simulation, a function of theta[i] and keys[i] alone."""
    rows = np.arange(len(theta))
    if machine.pace_column >= 0:
        rows = _by_pace(theta[:, machine.pace_column])
    waiting = len(rows)
    for kernel in (machine.narrow_kernel, machine.wide_kernel):
        out_of_range = 0
        for start in range(0, waiting, WIDTH):
            batch = rows[start : min(start + WIDTH, waiting)]
            _fill_lanes(machine, theta, keys, batch)
            call(kernel, machine.buffers)
            _find_blocks(machine.buffers.clocks[: machine.buffers.sizes[BLOCKS]], machine.blocks)
            for lane, row in enumerate(batch):
                if machine.buffers.outcome[1, lane]:
                    _read_lane(machine, lane, row, out[row])
                else:
                    rows[out_of_range] = row
                    out_of_range += 1
        waiting = out_of_range


@compiled
def _by_pace(pace: np.ndarray) -> np.ndarray:
    """Lanes run as long as their slowest, so like paces go together. Whole doublings are sorted by counting."""
    rows, filled = np.empty(len(pace), np.int64), 0
    for doublings in range(20):
        for row in range(len(pace)):
            if min(max(int(pace[row] * (1 / math.log(2))), 0), 19) == doublings:
                rows[filled] = row
                filled += 1
    return rows


@compiled(_nrt=False)
def _fill_lanes(machine: Machine, theta: np.ndarray, keys: np.ndarray, batch: np.ndarray) -> None:
    buffers, longest = machine.buffers, 0
    for lane in range(WIDTH):
        row = batch[min(lane, len(batch) - 1)]
        for parameter, column in enumerate(machine.columns):
            buffers.theta[parameter, lane] = machine.constants[parameter] if column < 0 else theta[row, column]
        for word in range(len(buffers.seeds)):
            buffers.seeds[word, lane] = subkey(keys[row], word)
        moves = machine.timed_moves
        if machine.pace_column >= 0:
            wanted = math.exp(theta[row, machine.pace_column]) * len(machine.counts)
            moves = max(1, int(min(wanted + 0.5, moves)))
        buffers.timed_moves[lane] = moves
        longest = max(longest, moves)
    buffers.sizes[BLOCKS] = (buffers.sizes[BURN_IN] + longest + BLOCK - 1) // BLOCK


@compiled(_nrt=False)
def _find_blocks(clocks: np.ndarray, blocks: np.ndarray) -> None:
    """The block in which each sample falls. Bisects all lanes in step, so that their loads overlap."""
    for sample in range(len(blocks)):
        found, share = blocks[sample], (sample + 0.5) / len(blocks)
        found[:] = 0
        span = len(clocks)
        while span > 1:
            half = span // 2
            for lane in range(WIDTH):
                probe = np.uint64(found[lane] + half - 1)
                found[lane] += half * (clocks[probe, lane] < clocks[len(clocks) - 1, lane] * share)
            span -= half


@compiled(_nrt=False)
def _read_lane(machine: Machine, lane: int, row: int, out: np.ndarray) -> None:
    buffers, counts, details = machine.buffers, machine.counts, machine.details
    samples, _, patches = counts.shape
    at = np.uint64(lane)  # unsigned indices spare numba's test for negative ones
    clock = buffers.clocks[buffers.sizes[BLOCKS] - 1, at]
    for sample in range(samples):
        block = np.uint64(machine.blocks[sample, at])
        for patch in range(patches):
            both = buffers.snapshots[block, patch, at]
            counts[sample, 0, patch], counts[sample, 1, patch] = both, both >> FEMALE_SHIFT
        remaining = clock * ((sample + 0.5) / samples) - (buffers.clocks[block - 1, at] if block else 0.0)
        for step in range(BLOCK - 1):
            move = block * np.uint64(BLOCK) + np.uint64(step)
            remaining -= buffers.holds[move, at]
            if remaining <= 0:
                break
            byte = buffers.moves[move, at]
            counts[sample, np.uint64(byte & FEMALE > 0), np.uint64(byte >> PATCH_SHIFT)] += 1 - 2 * (byte & LEAVES)
    _summarise(counts, machine.min_group_size, machine.covariance_offset, machine.adjacent, out)

    if len(details.counts):
        for cell in np.ndindex(counts.shape):
            details.counts[row][cell] = counts[cell]
        details.log_clock[row] = math.log(clock * math.log(2)) - buffers.outcome[0, at] * math.log(2)
        by_males = 0
        for move in range(buffers.sizes[BURN_IN], buffers.sizes[BURN_IN] + buffers.timed_moves[at]):
            by_males += buffers.moves[move, at] & FEMALE == 0
        details.male_share[row] = by_males / buffers.timed_moves[at]
