"""Each way in which an analysis departed from the appendix of Foley et al. (2015)."""

from gregaria.analyses.posteriors.report.fits import Fits
from gregaria.analyses.posteriors.report.methods import has_halves
from gregaria.patches.arena import COVARIANCE_OFFSET
from gregaria.patches.law import PACE
from gregaria.patches.statistics import STATISTICS
from gregaria.report.section import Departure
from gregaria.report.wording import listing, span


def departures(results: Fits) -> list[Departure]:
    return [*_of_the_model(results), *_of_the_inference(results)]


def _of_the_model(results: Fits) -> list[Departure]:
    fits = [glance.fit for glance in results.glances.values()]
    arena, law = fits[0].request.arena, fits[0].request.law
    moves = arena.burn_in_moves, arena.moves_per_sample
    used = dict.fromkeys(name for fit in fits for name in fit.scale)
    weighted = any(fit.request.arena.patch_weights for fit in fits)
    kind = f"the {law.origin} law" if law.is_built_in else "our own"
    ours, offsets = (
        f"{kind}, so estimates need not be comparable",
        span(fit.covariance_offset for fit in fits),
    )
    return [
        (True, "rate law", "not given in the appendix", ours),
        (True, "priors", "not stated", "uniform, within the bounds given above"),
        (any(f.fixed or f.tied for f in fits), "parameters", "seven fitted", "some fixed or tied"),
        (any(fit.absent for fit in fits), "absent parameters", "both sexes present", "left out of the fit"),
        (weighted, "patches", "alike", "joined in proportion to given weights"),
        (moves != (100, 200), "moves", "100, then 200 a sample", "{:,}, then {:,} a sample".format(*moves)),
        (PACE in fits[0].priors, "pace", "fixed", "the moves between samples were fitted"),
        (True, "sampling times", "equally spaced", "the midpoints of equal intervals"),
        (arena.min_group_size > 1, "smallest group", "1", str(arena.min_group_size)),
        (set(used) != set(STATISTICS), "statistics", "eleven", listing(used, len(used))),
        (True, "per-animal statistics with no such animal on a patch", "not stated", "zero"),
        (offsets != str(COVARIANCE_OFFSET), "mfCov", f"log(x + {COVARIANCE_OFFSET})", f"log(x + {offsets})"),
    ]


def _of_the_inference(results: Fits) -> list[Departure]:
    fits = [glance.fit for glance in results.glances.values()]
    annealing, sampling = fits[0].request.annealing, fits[0].request.sampling
    scales = dict.fromkeys(rule for fit in fits for rule in fit.scale_rule.split(" and "))
    chains, by_hand = (annealing.chains, sampling.chains), sampling.epsilon
    percentile, raised = annealing.percentile, any(fit.epsilon_rule == "hit rate" for fit in fits)
    learned = sampling.proposal == "learned"
    return [
        (list(scales) != ["census"], "scale of the statistics", "from the census", listing(scales)),
        (True, "annealing", "one hour", f"{annealing.iterations:,} iterations, so that runs repeat"),
        (chains != (100, 30), "chains", "100 annealing, 30 at fixed ε", "{:,} and {:,}".format(*chains)),
        (by_hand, "ε", "from annealing", "set by hand"),
        (not by_hand and percentile != 5, "percentile for ε", "5", f"{percentile:g}"),
        (raised, "ε", "from annealing alone", "raised where simulations would seldom land within it"),
        (True, "proposal", "not stated", "learned" if learned else "a random walk"),
        (learned, "chains at fixed ε", "Metropolis–Hastings", "importance chains, with the same target"),
        (True, "chain length", "7.8 million iterations on average", "until convergence, within a budget"),
        (True, "convergence", "Gelman–Rubin", "rank-normalised R-hat and ESS, with Gelman–Rubin beside them"),
        (has_halves(results), "peaks", "by prominence", "also tested against chance, allowing for bounds"),
        (True, "predictive checks", "interquartile ranges", "also tail tests, persistence and evenness"),
    ]
