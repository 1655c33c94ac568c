"""Compiled code round the kernel: fill its lanes, read the samples off their histories, summarise them."""

import math
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from gregaria.lanes.compiling import compiled
from gregaria.lanes.keys import subkey
from gregaria.lanes.native import call
from gregaria.lanes.program import WIDTH
from gregaria.patches import statistics
from gregaria.patches.kernel import (
    BLOCK,
    BLOCKS,
    BURN_IN,
    FEMALE,
    IN_RANGE,
    LANES,
    LEAVES,
    PATCHES_PER_WORD,
    TWO_VECTORS,
    UNIT,
)

for _part in (statistics.papers_statistics, statistics.persistence_and_evenness):
    register_jitable(error_model="numpy", _nrt=False)(_part)
_summarise = compiled(statistics.summarise, _nrt=False)


class Buffers(NamedTuple):
    """The kernel's arguments: see `kernel.ARRAYS`."""

    sizes: np.ndarray
    patch_edges: np.ndarray
    theta: np.ndarray
    seeds: np.ndarray
    last_move: np.ndarray
    moves: np.ndarray
    times: np.ndarray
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
    patches: int
    summary: statistics.Summary
    counts: np.ndarray  # scratch: (lane, sample, sex, patch), padded to whole words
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
            _take_samples(machine.buffers, len(batch), machine.counts)
            _summarise_lanes(machine, batch, out)
            for lane, row in enumerate(batch):
                if not machine.buffers.outcome[IN_RANGE, lane]:
                    rows[out_of_range] = row
                    out_of_range += 1
        waiting = out_of_range


@compiled
def _by_pace(pace: np.ndarray) -> np.ndarray:
    """Lanes run as long as their longest, so paces within a factor of two go together."""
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
    buffers.sizes[LANES] = TWO_VECTORS if len(batch) <= TWO_VECTORS else WIDTH
    for lane in range(buffers.sizes[LANES]):
        row = batch[min(lane, len(batch) - 1)]
        for parameter, column in enumerate(machine.columns):
            buffers.theta[parameter, lane] = (
                machine.constants[parameter] if column < 0 else theta[row, column]
            )
        for word in range(len(buffers.seeds)):
            buffers.seeds[word, lane] = subkey(keys[row], word)
        moves = machine.timed_moves
        if machine.pace_column >= 0:
            wanted = math.exp(theta[row, machine.pace_column]) * machine.counts.shape[1]
            moves = max(1, int(min(wanted + 0.5, moves)))
        buffers.last_move[lane] = buffers.sizes[BURN_IN] + moves
        longest = max(longest, moves)
    buffers.sizes[BLOCKS] = (buffers.sizes[BURN_IN] + longest + BLOCK - 1) // BLOCK


@compiled(inline="always")
def _at(row: int, lane: int) -> np.uint64:
    """An index into flattened rows of lanes. Being unsigned spares numba's test for a negative one."""
    return np.uint64(row * WIDTH + lane)


@compiled(inline="always")
def _clock(buffers: Buffers, lane: int) -> float:
    last = buffers.last_move[lane] - 1
    return buffers.clocks[last // BLOCK, lane] + buffers.times[last, lane]


@compiled
def _take_samples(buffers: Buffers, lanes: int, counts: np.ndarray) -> None:
    """Bisects for the block, then for the move, then replays from the block's snapshot.

    Each step runs across all the lanes, so that their waits for memory overlap.
    """
    clocks, times, moves = buffers.clocks.ravel(), buffers.times.ravel(), buffers.moves.ravel()
    snapshots, packed = buffers.snapshots.ravel(), counts.ravel().view(np.uint32)
    recent, changes = np.zeros(BLOCK * WIDTH, np.uint16), np.empty(WIDTH, np.uint32)
    samples, words = counts.shape[1], counts.shape[3] // PATCHES_PER_WORD
    when, block, done = np.empty(WIDTH), np.empty(WIDTH, np.int64), np.zeros(WIDTH, np.int32)
    for sample in range(samples):
        for lane in range(lanes):
            when[lane], block[lane], done[lane] = _clock(buffers, lane) * ((sample + 0.5) / samples), 0, 0
        span = buffers.sizes[BLOCKS]
        while span > 1:
            half = span // 2
            for lane in range(lanes):
                block[lane] += half * (clocks[_at(block[lane] + half, lane)] < when[lane])
            span -= half
        for lane in range(lanes):
            when[lane] -= clocks[_at(block[lane], lane)]
        half = BLOCK // 2
        while half:
            for lane in range(lanes):
                done[lane] += half * (
                    times[_at(block[lane] * BLOCK + done[lane] + half - 1, lane)] < when[lane]
                )
            half //= 2
        for lane in range(lanes):
            for step in range(BLOCK):
                recent[_at(step, lane)] = moves[_at(block[lane] * BLOCK + step, lane)]
        for word in range(2 * words):
            _replay(recent, done, word // words, word % words, changes)
            for lane in range(lanes):
                start = snapshots[_at(block[lane] * 2 * words + word, lane)]
                packed[np.uint64((lane * samples + sample) * 2 * words + word)] = start + changes[lane]


@compiled(_nrt=False)
def _replay(moves: np.ndarray, done: np.ndarray, sex: int, word: int, changes: np.ndarray) -> None:
    """What each lane's first `done` moves add to one word of counts. Kept to 32 bits, it vectorises."""
    wanted = np.uint32(32 * word + FEMALE * sex)
    for lane in range(WIDTH):
        change = np.uint32(0)
        for step in range(BLOCK):
            move = np.uint32(moves[_at(step, lane)])
            sign = np.uint32(0xFFFFFFFF) if move & LEAVES else np.uint32(1)
            counted = (np.uint32(move & ~(24 + LEAVES)) == wanted) & (np.int32(step) < np.int32(done[lane]))
            change = np.uint32(
                change + (np.uint32(sign << np.uint32(move & 24)) if counted else np.uint32(0))
            )
        changes[lane] = change


@compiled(_nrt=False)
def _summarise_lanes(machine: Machine, batch: np.ndarray, out: np.ndarray) -> None:
    buffers, details = machine.buffers, machine.details
    for lane, row in enumerate(batch):
        counts = machine.counts[lane, :, :, : machine.patches]
        _summarise(counts, machine.summary, out[row])
        if len(details.counts):
            for cell in np.ndindex(counts.shape):
                details.counts[row][cell] = counts[cell]
        if len(details.log_clock):
            clock = _clock(buffers, lane)
            details.log_clock[row] = math.log(clock * math.log(2)) - buffers.outcome[UNIT, lane] * math.log(2)
            timed = buffers.moves[buffers.sizes[BURN_IN] : buffers.last_move[lane], lane]
            by_males = 0
            for move in timed:
                by_males += move & FEMALE == 0
            details.male_share[row] = by_males / len(timed)
