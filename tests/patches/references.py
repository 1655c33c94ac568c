"""The patch model worked out in ways that share no code with the kernel."""

import itertools

import numpy as np
from scipy.special import logsumexp

from gregaria.patches.law import Animals


def stationary(law, theta, arena):
    """Every state as (sex, patch) counts, its long-run probability, and each sex's total rate in it."""
    everyone = Animals(float(arena.males), float(arena.females))
    placings = [
        [c for c in itertools.product(range(n + 1), repeat=arena.patches) if sum(c) <= n]
        for n in (arena.males, arena.females)
    ]
    states = np.array(list(itertools.product(*placings)))
    number = {state.tobytes(): index for index, state in enumerate(states)}
    weights = np.array(arena.patch_weights or [1] * arena.patches, float)
    generator, totals = np.zeros((len(states), len(states))), np.zeros((len(states), 2))
    for index, state in enumerate(states):
        for sex, patch in np.ndindex(state.shape):
            off_patch, here = everyone[sex] - state[sex].sum(), state[sex, patch]
            joining = off_patch * law.join(theta, everyone)[sex] * weights[patch] / weights.sum()
            leaving = here and here * law.leave(theta, Animals(*state[:, patch]), everyone)[sex]
            for step, rate in ((1, joining), (-1, leaving)):
                if rate:
                    after = state.copy()
                    after[sex, patch] += step
                    generator[index, number[after.tobytes()]] = rate
                    totals[index, sex] += rate
    generator -= np.diag(generator.sum(axis=1))
    generator[:, 0] = 1  # one balance equation gives way to the probabilities' sum
    return states, np.linalg.solve(generator.T, np.eye(len(states))[0]), totals


def in_logarithms(log_leave, theta, arena, seed):
    """Gillespie's method for each row of theta, with every rate and time held as its logarithm.

    Returns the counts, the logarithm of the clock and the males' share of moves.
    """
    random, rows, patches = np.random.default_rng(seed), np.arange(len(theta)), arena.patches
    everyone = np.array([arena.males, arena.females])
    counts = random.multinomial(everyone, [1 / patches] * patches, (len(theta), 2))
    history, holds, movers = [], [], []
    for _ in range(arena.moves):
        with np.errstate(divide="ignore"):
            leaving = np.log(counts) + np.stack(log_leave(theta.T[:, :, None], *counts.swapaxes(0, 1)), 1)
            joining = np.log((everyone - counts.sum(axis=2)) / patches) + theta[:, :2]
        rates = np.stack([leaving, np.broadcast_to(joining[..., None], leaving.shape)], 1)
        waits = (np.log(random.exponential(size=rates.shape)) - rates).reshape(len(rows), -1)
        joins, sex, patch = np.unravel_index(waits.argmin(axis=1), rates.shape[1:])
        history.append(counts.astype(np.uint8))
        holds.append(waits.min(axis=1))
        movers.append(sex)
        counts[rows, sex, patch] += 2 * joins - 1
    history, holds, movers = (np.array(part[arena.burn_in_moves :]) for part in (history, holds, movers))
    log_clock = logsumexp(holds, axis=0)
    ends = np.cumsum(np.exp(holds - log_clock), axis=0)
    moments = (np.arange(arena.samples) + 0.5) / arena.samples
    samples = [history[(ends < moment).sum(axis=0), rows] for moment in moments]
    return np.stack(samples, axis=1), log_clock, 1 - movers.mean(axis=0)


def _stay(theta, males, females):
    _, _, l_f, a_mm, a_mf, a_fm, a_ff = theta
    return a_mm * (males - 1) + a_mf * females, a_fm * males + a_ff * (females - 1) - l_f


def logistic_leaving(*state):
    return [-np.logaddexp(0, stay) for stay in _stay(*state)]


def exponential_leaving(*state):
    return [-stay for stay in _stay(*state)]


def statistics(counts):
    """The eleven statistics of counts shaped (simulation, sample, sex, patch)."""
    m, f = np.moveaxis(counts.astype(float), 2, 0)

    def logged(values):
        return np.log(values.mean(axis=1) + 0.1)

    def per(focal, companions):
        return logged((focal * companions).sum(axis=2) / np.maximum(focal.sum(axis=2), 1))

    covariance = ((m * f).mean(axis=2) - m.mean(axis=2) * f.mean(axis=2)).mean(axis=1) + 2.2
    return np.column_stack(
        [
            *(x.mean(axis=(1, 2)) for x in (m, f)),
            *(x.mean(axis=2).std(axis=1, ddof=1) for x in (m, f)),
            *(logged(x.var(axis=2)) for x in (m, f)),
            np.log(covariance, out=np.full(len(m), -8.8), where=covariance > 0),
            *(per(m, m - 1), per(m, f), per(f, m), per(f, f - 1)),
        ]
    )
