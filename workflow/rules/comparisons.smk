# What differs between treatments, and the in-silico experiments.

# Raise it when a change to gregaria.comparisons alters the tables, so that stored ones are remade.
COMPARISONS_ALGORITHM = 1


compared_by = {"census", "treatments", "tables", "model", "seed", "comparisons"}
COMPARE_REQUEST = request(
    "compare",
    {
        "algorithm": COMPARISONS_ALGORITHM,
        "settings": settings.model_dump(mode="json", include=compared_by),
        "inputs": checksums(census.files),
    },
)
COMPARISONS = tables("contrasts", "regressions", "sex_differences", "left_out")
TARGETS += [COMPARE_REQUEST, *COMPARISONS]


rule compare:
    input:
        request=COMPARE_REQUEST,
        verdicts=tables("convergence"),
        posteriors=list(POSTERIORS.values()),
    output:
        COMPARISONS,
    log:
        "logs/compare.log",
    conda:
        ENVIRONMENT
    resources:
        **allowance(60 + len(POSTERIORS), 1500),
    shell:
        command("compare {input.request:q} results/tables {input.posteriors:q}")


EXPERIMENT_REQUEST = request(
    "experiment",
    {
        "algorithm": COMPARISONS_ALGORITHM,
        "settings": settings.model_dump(mode="json", include={"experiments"}),
    },
)
EXPERIMENTS = tables("experiments", "experiment_sets", "experiment_contrasts", "experiments_left_out")
if settings.experiments.designs:
    COMPARISON_RESULTS = COMPARISONS + EXPERIMENTS
    TARGETS += [EXPERIMENT_REQUEST, *EXPERIMENTS]
else:
    COMPARISON_RESULTS = COMPARISONS


rule experiment:
    input:
        request=EXPERIMENT_REQUEST,
        estimates=tables("summary", "regressions"),
        posterior=next(iter(POSTERIORS.values())),
    output:
        EXPERIMENTS,
    log:
        "logs/experiment.log",
    conda:
        ENVIRONMENT
    resources:
        **allowance(120, 1500),
    shell:
        command("experiment {input.request:q} results/tables {input.posterior:q}")
