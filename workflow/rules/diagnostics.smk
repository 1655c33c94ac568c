# From the gathered posteriors to the summary, convergence and predictive tables.

# Raise it when a change to gregaria.diagnostics alters the tables, so that stored ones are remade.
DIAGNOSTICS_ALGORITHM = 1


tables = lambda *names: expand("results/tables/{name}.csv", name=names)

DIAGNOSTICS = tables(
    "summary",
    "convergence",
    "autocorrelation",
    "combinations",
    "predictive",
    "predictive_overall",
    "table_s1",
)
# The treatments are in it so that dropping one remakes the tables.
DIAGNOSTICS_REQUEST = request(
    "diagnose",
    {"algorithm": DIAGNOSTICS_ALGORITHM, "treatments": fingerprint(list(POSTERIORS))},
)


# One job for all treatments, since importing ArviZ takes longer than diagnosing several.
rule diagnose:
    input:
        request=DIAGNOSTICS_REQUEST,
        posteriors=list(POSTERIORS.values()),
    output:
        DIAGNOSTICS,
    log:
        "logs/diagnose.log",
    conda:
        ENVIRONMENT
    resources:
        **allowance(300 + 10 * len(POSTERIORS), 2000),
    shell:
        command("diagnose results/tables {input.posteriors:q}")


rule posteriors:
    input:
        POSTERIOR_REQUESTS,
        DIAGNOSTICS_REQUEST,
        list(POSTERIORS.values()),
        tables("summary", "convergence"),
    localrule: True


TARGETS += [DIAGNOSTICS_REQUEST, *DIAGNOSTICS]
