"""The joint model's paragraph of the methods."""

from gregaria.analyses.joint.brief import Brief
from gregaria.analyses.joint.design import TREATMENT
from gregaria.analyses.joint.problem import Problem, problem_of
from gregaria.analyses.joint.quantities import reference_arenas
from gregaria.analyses.joint.report.results import Results
from gregaria.analyses.joint.vocabulary import FALSE_DISCOVERIES
from gregaria.patches.law import BUILT_IN
from gregaria.report.wording import counted, listing, sentence

REFERENCES = {
    "Durkan et al. 2020": "Durkan C, Murray I, Papamakarios G (2020). On contrastive learning for "
    "likelihood-free inference. Proceedings of Machine Learning Research 119:2771-2781.",
    "Hoffman & Gelman 2014": "Hoffman MD, Gelman A (2014). The No-U-Turn sampler: adaptively setting path "
    "lengths in Hamiltonian Monte Carlo. Journal of Machine Learning Research 15:1593-1623.",
    "Benjamini & Hochberg 1995": "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a "
    "practical and powerful approach to multiple testing. Journal of the Royal Statistical Society B "
    "57:289-300.",
}


def chosen_problem(results: Results) -> Problem:
    brief, law = Brief.of(results.study), results.posterior.standing.law
    return problem_of(brief.under(law) if law in BUILT_IN else brief)


def reference_text(results: Results, problem: Problem) -> str:
    arenas = reference_arenas(problem.scans)
    animals = [
        listing(
            f"{count} {name}"
            for count, name in zip(arena.animals, results.classes.values(), strict=True)
            if count
        )
        for arena in arenas
    ]
    return f"{', or '.join(animals)} on {arenas[0].patches} equal patches"


def methods(results: Results, problem: Problem) -> list[str]:
    standing, process, design = results.posterior.standing, problem.process, problem.design
    chains, draws = results.posterior.diverged.shape
    dependence = "each given the one before" if process.slow else "taken as independent"
    priors = listing(
        (f"{name} [{low:.3g}, {high:.3g}]" for name, (low, high) in process.priors.items()), None
    )
    constraints = [f"{n} was fixed at {v:g}" for n, v in process.fixed.items()]
    constraints += [f"{n} was tied to {other}" for n, other in process.tied.items()]
    bent = listing((f"{knee:g} for {n}" for n, knee in process.knees.items() if n in process.priors), None)
    said = [
        f"We fitted one hierarchical model to all {counted(problem.scans.size, 'scan')} of "
        f"{counted(len(problem.treatments), 'treatment')}, {dependence}, with gregaria.",
        process.law.description,
        f"The parameters' means had uniform priors: {priors}.",
        *(
            [f"Priors, effects and spreads were on the scale asinh(value / k), where k was {bent}."]
            if bent
            else []
        ),
        *([sentence(listing(constraints, None))] if constraints else []),
    ]
    scales = listing(
        (
            f"{sd:.3g} for {name}"
            for name, sd in zip(process.parameters, problem.hierarchy.effect_sd, strict=True)
        ),
        None,
    )
    if design.covariates:
        terms = [*(c.name for c in design.covariates), *(" × ".join(pair) for pair in design.interactions)]
        said.append(
            f"Every parameter depended linearly on {listing(terms, None)}. Effects, over a covariate's range "
            f"or between two levels, had normal priors with mean 0 and SD s, where s was {scales}."
        )
    if problem.groupings:
        names = ["treatment" if name == TREATMENT else name for name in problem.groupings]
        said.append(
            f"Parameters varied normally by {listing(names, None)}, with SDs of {problem.spread:g} s times "
            "two standard half-normal factors, one shared by the parameters and one each parameter's own"
            + ("." if design.covariates else f", where s was {scales}.")
        )
        if own := design.own_groupings:
            said.append(f"Means are over the study's own levels of {listing(own, None)}.")
    said += [
        "The likelihood was learned by a neural network, by contrastive ratio estimation (Durkan et al. "
        f"2020), from {standing.simulations:,} simulated censuses"
        + (", and corrected for its mean score at the fitted values." if standing.centred else "."),
        f"The posterior was sampled by {chains} chains of the No-U-Turn sampler (Hoffman & Gelman 2014), "
        f"each of {draws * standing.thin:,} iterations after warm-up, started from a fit that pooled all "
        f"treatments (largest R-hat {standing.rhat:.3f}; smallest effective sample size "
        f"{min(standing.ess_bulk, standing.ess_tail):,.0f}).",
        f"On censuses simulated at the fitted values, the largest bias was {standing.bias:.2f} posterior "
        f"SDs, and the lowest coverage of 95% intervals {standing.coverage:.1%}.",
        f"The model failed the posterior predictive checks of {listing(standing.misfits, None)}."
        if standing.misfits
        else "The model failed no posterior predictive check, the distribution of group sizes among them.",
        f"Behavioural quantities were simulated for {reference_text(results, problem)}.",
        "We give posterior medians and central 95% intervals, and call a result clear if its posterior tail "
        f"probability holds at a false discovery rate of {FALSE_DISCOVERIES:.0%} (Benjamini & Hochberg "
        "1995), shared between covariate effects, differences between the sexes and departures from asocial "
        "behaviour.",
    ]
    if standing.doubts:
        said.append("The fit did not pass all of its checks, so these results should not be relied on.")
    if len(laws := results.table("laws")) > 1:
        said.append(
            f"The {laws['law'][0]} law failed its predictive checks, so the {listing(laws['law'][1:])} law "
            f"was fitted too; we report {results.law}, chosen by those checks and then by leave-one-scan-out "
            "prediction."
        )
    return said
