# Targets: `all` (the default), `posteriors` and `prediction`.
# Only on request: `recovery`, `calibration` and `sensitivity`.


configfile: "config.yaml"


include: "workflow/rules/common.smk"


if census:

    include: "workflow/rules/posteriors.smk"
    include: "workflow/rules/diagnostics.smk"
    include: "workflow/rules/comparisons.smk"
    include: "workflow/rules/validation.smk"


if census and settings.variants:

    include: "workflow/rules/variants.smk"


if settings.events:

    include: "workflow/rules/events.smk"


include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        TARGETS,
    localrule: True
