# The report, from whatever the study holds.

# Raise it when a change to gregaria.report should redraw stored reports.
REPORT_ALGORITHM = 1

sources = [
    *(census.files if census else ()),
    settings.model.law,
    settings.events,
    settings.individuals,
]
REPORT_REQUEST = request(
    "report",
    {
        "algorithm": REPORT_ALGORITHM,
        "settings": settings.model_dump(mode="json", exclude={"chains_per_job", "jobs"}),
        "inputs": checksums(filter(None, sources)),
        # Validation is opt-in. Were its tables inputs, asking for the report would bring them up to date.
        "validation": checksums(sorted(Path("results/validation").glob("*.csv"))),
    },
)


rule report_page:
    input:
        request=REPORT_REQUEST,
        posteriors=list(POSTERIORS.values()),
        tables=[*(DIAGNOSTICS + COMPARISON_RESULTS if census else []), *EVENT_RESULTS],
        variants=VARIANT_RESULTS if census and settings.variants else [],
    output:
        page="results/report.html",
        methods="results/methods.txt",
        provenance="results/tables/provenance.csv",
    log:
        "logs/report.log",
    conda:
        ENVIRONMENT
    resources:
        **allowance(120 + 2 * len(POSTERIORS), 1500),
    shell:
        command("report {input.request:q} results {input.posteriors:q}")


TARGETS += [REPORT_REQUEST, *rules.report_page.output]
