"""The methods paragraph, written from the settings stored with the results."""

from collections.abc import Iterator
from importlib.metadata import version

from gregaria.analyses.posteriors.report.fits import Fits
from gregaria.diagnostics.convergence import ESS_NEEDED, RHAT_LIMIT
from gregaria.diagnostics.predictive import FALSE_ALARMS
from gregaria.inference.fit.posterior import Fit
from gregaria.patches.law import PACE
from gregaria.report.wording import counted, listing, share_of, span
from gregaria.study.snapshot import Study

_SCALES = {
    "census": "its standard deviation over the treatments of the census",
    "pilot": "its spread in pilot simulations near a rough fit",
    "pinned": "a value fixed in advance",
}
REFERENCES = {
    "Andral et al. 2022": "Andral C, Douc R, Marival H, Robert CP (2022). The importance Markov chain. "
    "arXiv:2207.08271",
    "Bortot et al. 2007": "Bortot P, Coles SG, Sisson SA (2007). Journal of the American Statistical "
    "Association 102:84–92.",
    "Foley et al. (2015)": "Foley BR, Saltz JB, Nuzhdin SV, Marjoram P (2015). The American Naturalist "
    "185:797. doi:10.1086/681084",
    "Marjoram et al. 2003": "Marjoram P, Molitor J, Plagnol V, Tavaré S (2003). PNAS 100:15324–15328. "
    "doi:10.1073/pnas.0306899100",
    "Vehtari et al. 2021": "Vehtari A, Gelman A, Simpson D, Carpenter B, Bürkner P-C (2021). Bayesian "
    "Analysis 16:667–718. doi:10.1214/20-BA1221",
}


def methods(study: Study, results: Fits) -> list[str]:
    fits = [glance.fit for glance in results.glances.values()]
    return [
        *_data(study, results, fits),
        *study.decisions,
        *_process(fits),
        *_parameters(fits),
        *_inference(results, fits),
        *_checks(results),
    ]


def _data(study: Study, results: Fits, fits: list[Fit]) -> Iterator[str]:
    arenas = [fit.request.arena for fit in fits]
    males, females, patches, samples = (
        span((getattr(arena, key) for arena in arenas), "d")
        for key in ("males", "females", "patches", "samples")
    )
    first, second = results.census.class_names
    yield (
        f"As an independent check, we fitted the model as Foley et al. (2015) did, to each arena alone: "
        f"{counted(len(fits), 'treatment')} ({males} {first}, {females} {second}, {patches} patches and "
        f"{samples} samples), using gregaria {version('gregaria')} with seed {fits[0].request.seed}."
    )
    if left_out := study.left_out:
        yield f"We left out {counted(len(left_out), 'sample')}."
    if (smallest := arenas[0].min_group_size) > 1:
        yield f"Patches with fewer than {smallest} animals counted as empty, in data and simulations alike."


def _process(fits: list[Fit]) -> Iterator[str]:
    arena = fits[0].request.arena
    yield fits[0].request.law.description
    weighted = any(fit.request.arena.patch_weights for fit in fits)
    yield f"Patches were chosen {'in proportion to given weights' if weighted else 'uniformly'}."
    moves = f"{arena.moves_per_sample:,}"
    pace = f"exp({PACE}) moves, at most {moves}," if PACE in fits[0].priors else f"{moves} moves"
    yield (
        f"Each simulation discarded {arena.burn_in_moves:,} moves, then ran {pace} for each sample and "
        "was sampled at equal intervals of model time."
    )


def _parameters(fits: list[Fit]) -> Iterator[str]:
    by_bounds: dict[str, list[str]] = {}
    for name, (low, high) in {name: bounds for fit in fits for name, bounds in fit.priors.items()}.items():
        by_bounds.setdefault(f"[{low:.4g}, {high:.4g}]", []).append(name)
    priors = "; ".join(f"{bounds} for {listing(names, most=None)}" for bounds, names in by_bounds.items())
    yield f"Priors were independent and uniform: {priors}."
    held = [f"{name} = {value:g}" for fit in fits for name, value in fit.fixed.items()]
    held += [f"{name} = {other}" for fit in fits for name, other in fit.tied.items()]
    if held:
        yield f"We set {listing(dict.fromkeys(held), most=None)}."
    if any(fit.absent for fit in fits):
        yield "Parameters with no effect in an arena, such as those of an absent sex, were not estimated."


def _inference(results: Fits, fits: list[Fit]) -> Iterator[str]:
    annealing, sampling = fits[0].request.annealing, fits[0].request.sampling
    statistics = dict.fromkeys(name for fit in fits for name in fit.scale)
    rules = dict.fromkeys(rule for fit in fits for rule in fit.scale_rule.split(" and "))
    yield (
        "We used approximate Bayesian computation by Markov chain Monte Carlo (Marjoram et al. 2003). The "
        f"distance was the sum of squared differences in {listing(statistics, most=None)}, transformed as by "
        f"Foley et al., each divided by {' or by '.join(_SCALES[rule] for rule in rules)}."
    )
    if sampling.epsilon:
        yield f"The tolerance ε was set to {sampling.epsilon:g}."
    else:
        yield (
            f"The tolerance ε was percentile {annealing.percentile:g} of those carried by "
            f"{annealing.chains:,} annealing chains (Bortot et al. 2007) of {annealing.iterations:,} "
            f"iterations, the first {annealing.burn_in:,} discarded, under an exponential pseudo-prior of "
            f"mean {annealing.epsilon_mean:g}."
        )
        if raised := sum(fit.epsilon_rule == "hit rate" for fit in fits):
            yield (
                f"In {share_of(raised, len(fits))} it was raised until about "
                f"{100 * sampling.min_hit_rate:g}% of simulations from the posterior fell within it."
            )
        yield f"The resulting ε was {span(fit.epsilon for fit in fits)}."
    method = "They were Metropolis chains with random-walk proposals."
    if sampling.proposal == "learned":
        method = (
            "They were importance Markov chains (Andral et al. 2022), which keep each proposal that falls "
            "within ε for a time proportional to its importance weight. Proposals came from a Student-t "
            "mixture, screened by a neural approximation to the likelihood. Both were learned from "
            "preliminary simulations, and frozen before any draw was kept."
        )
    glances = results.glances.values()
    yield (
        f"At that ε, {span((glance.chains for glance in glances), ',d')} chains a treatment each gave "
        f"{span((glance.draws for glance in glances), ',d')} thinned draws. {method} The fits took "
        f"{sum(fit.simulations for fit in fits):,} simulations in all."
    )
    raising = " They also decided how far ε was raised." * any(fit.epsilon_rule == "hit rate" for fit in fits)
    yield (
        "The chains started from the preliminary simulations' estimate of the posterior. Their starts were "
        "therefore not overdispersed, and R-hat cannot reveal a region that those simulations missed."
        + raising
    )
    if restarted := [fit.treatment for fit in fits if fit.restarts]:
        yield (
            f"In {listing(restarted, most=None)} a chain stuck in a place that the proposal seldom "
            "reached, so the proposal was learned again with that place included, and all the chains were "
            "replaced."
        )


def _checks(results: Fits) -> Iterator[str]:
    total, verdicts = len(results.names), results.verdicts
    yield (
        f"Convergence meant a rank-normalised R-hat of at most {RHAT_LIMIT} and bulk and tail effective "
        f"sample sizes of at least {ESS_NEEDED:,} for every parameter (Vehtari et al. 2021); "
        f"{share_of(total - len(results.unconverged), total)} converged."
    )
    if results.unconverged:
        yield f"Unconverged, and so unreliable: {listing(results.unconverged, most=None)}."
    if has_halves(results):
        yield "We also split each posterior into mfHigh (a_mf > a_fm) and mfLow."
    yield (
        f"Posterior predictive checks, at a Bonferroni-corrected level of {FALSE_ALARMS} for each treatment, "
        f"rejected the model in {share_of(len(results.misfit), total)}."
    )
    if undecided := int(verdicts["fits"].isna().sum()):
        yield f"In {undecided} the chains were too short or unconverged to tell."


def has_halves(results: Fits) -> bool:
    return any(glance.joint is not None for glance in results.glances.values())
