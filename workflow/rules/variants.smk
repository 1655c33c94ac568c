# Rival models, weighed on each treatment's census and on simulated ones.

from gregaria.planning.variants import plan_variants, weighing_megabytes, weighing_seconds

# Raise it when a change to the survey or to the choice alters the tables, so that stored ones are remade.
VARIANTS_ALGORITHM = 1

VARIANT_PLANS = {name: plan_variants(settings, fitting) for name, fitting in FITTINGS.items()}
VARIANT_REQUESTS = {
    name: request(
        f"variants/{name}",
        {
            "algorithm": VARIANTS_ALGORITHM,
            "fittings": [[variant, vars(fitting)] for variant, fitting in plans.items()],
        },
    )
    for name, plans in VARIANT_PLANS.items()
}
# The treatments are in it so that dropping one remakes the tables.
CHOICE_REQUEST = request("variant_choice", {"treatments": fingerprint(list(FITTINGS))})
VARIANT_RESULTS = tables("variants", "variants_confusion")


rule weigh_variants:
    input:
        request=lambda wildcards: VARIANT_REQUESTS[wildcards.name],
        pilot=lambda wildcards: fit_jobs.receipts(wildcards.name, PILOT),
    output:
        "results/variants/{name}.csv",
    log:
        "logs/variants/{name}.log",
    conda:
        ENVIRONMENT
    resources:
        **allowance(
            lambda wildcards: weighing_seconds(VARIANT_PLANS[wildcards.name]),
            weighing_megabytes(settings),
        ),
    shell:
        command("variants {input.request:q} {output:q}")


rule choose_variant:
    input:
        request=CHOICE_REQUEST,
        evidence=[f"results/variants/{name}.csv" for name in FITTINGS],
    output:
        VARIANT_RESULTS,
    log:
        "logs/choose_variant.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        command("choose_variant {output:q} {input.evidence:q}")


rule variants:
    input:
        list(VARIANT_REQUESTS.values()),
        CHOICE_REQUEST,
        VARIANT_RESULTS,
    localrule: True


TARGETS += rules.variants.input
