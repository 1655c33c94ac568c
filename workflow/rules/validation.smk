# The opt-in targets `recovery`, `calibration` and `sensitivity`.

from gregaria.planning.fitting import PILOT, STAGES
from gregaria.planning.jobs import most_simulations, seconds_per_simulation
from gregaria.planning.validation import CALIBRATION, RECOVERY, designs, parent_name

PARENT = parent_name(settings.validation, FITTINGS)
parent = FITTINGS[PARENT]
SETS = {
    RECOVERY: settings.validation.recovery_sets,
    CALIBRATION: settings.validation.calibration_sets,
}
EARLIER = {
    RECOVERY: [POSTERIORS[parent.treatment], FIT_REQUESTS[PARENT]],
    CALIBRATION: fit_jobs.receipts(PARENT, PILOT),
}
# What each study's table is made from, and the requests that decide it.
SUMMED_UP = {"sensitivity": (list(POSTERIORS.values()), POSTERIOR_REQUESTS)}

for kind, design in designs(settings.validation, parent).items():
    asked = request(kind, {"parent": vars(parent), "design": vars(design)})
    replicate = f"results/validation/{kind}/{{number}}.csv"
    SUMMED_UP[kind] = (
        expand(replicate, number=range(1, SETS[kind] + 1)),
        [asked, *EARLIER[kind][1:]],
    )
    most = sum(most_simulations(design, stage) for stage in STAGES)

    rule:
        name:
            f"{kind}_set"
        input:
            request=asked,
            earlier=EARLIER[kind],
        output:
            replicate,
        log:
            f"logs/{kind}/{{number}}.log",
        conda:
            ENVIRONMENT
        resources:
            **allowance(most * seconds_per_simulation(design), 1500),
        params:
            study=kind,
        shell:
            command(
                f"replicate {{params.study}} {{wildcards.number}} {{input.request:q}} {{output:q}} "
                f"{settings.jobs.checkpoint_seconds} {{input.earlier:q}}"
            )


for kind, (parts, requests) in SUMMED_UP.items():
    summary = request(f"{kind}_summary", {"parts": fingerprint(parts)})

    rule:
        name:
            f"{kind}_summary"
        input:
            request=summary,
            parts=parts,
        output:
            f"results/validation/{kind}.csv",
        log:
            f"logs/{kind}.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            study=kind,
        shell:
            command(
                f"validate {{params.study}} {{output:q}} {settings.report.figure_format} {{input.parts:q}}"
            )

    rule:
        name:
            kind
        input:
            requests,
            summary,
            f"results/validation/{kind}.csv",
        localrule: True
