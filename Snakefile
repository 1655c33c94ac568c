"""Targets: `all` (the default), `posteriors` and `prediction`."""


configfile: "config.yaml"


include: "workflow/rules/common.smk"


if census:

    include: "workflow/rules/posteriors.smk"
    include: "workflow/rules/diagnostics.smk"
    include: "workflow/rules/comparisons.smk"


if settings.events:

    include: "workflow/rules/events.smk"


include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        TARGETS,
    localrule: True


onsuccess:
    if VERDICT_GIVEN not in os.environ:
        print_verdict(Path("results"), settings)
