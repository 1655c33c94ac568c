# Who takes part in events: from the user's tables to groups, predictions and bits.

from gregaria.study.event_settings import READING, SOCIAL

# Raise it when a change to gregaria.events alters results, so that stored ones are remade.
EVENT_ALGORITHM = 1
BASES_PER_JOB = 100
GROUP_FITS_PER_JOB = 25

event_analysis = settings.event_analysis
EVENT_SOURCES = [str(path) for path in (settings.events, settings.individuals) if path]
EVENT_MATRIX = "results/events/table.h5"
EVENT_REQUESTS = {}

# No job takes a minute on 1,000 events of 50 individuals. Time grows fastest with individuals.
event_count, individual_count = study.event_shape
EVENT_ALLOWANCE = allowance(
    120 * max(event_count / 1000, 1) * max(individual_count / 50, 1) ** 2,
    1000 if event_count * individual_count < 1e6 else 3000,
)


def ask_for_event_job(job, *names, constants={}, **details):
    """A job's request holds the settings that it reads, and no others."""
    chosen = event_analysis.model_dump(mode="json", include=set(names)) | constants
    payload = {"job": job, "algorithm": EVENT_ALGORITHM, "settings": chosen, **details}
    EVENT_REQUESTS[job] = request(f"event_{job}", payload)
    return EVENT_REQUESTS[job]


def event_parts(job, count=1):
    return [f"results/events/{job}/{part}.h5" for part in range(count)]


def event_tables(*names):
    return [f"results/tables/{name}.csv" for name in names]


EACH_SPLIT = event_analysis.splits
EVENT_BASES = event_parts("bases", math.ceil(event_analysis.bases / BASES_PER_JOB))
ELEMENTS = ("display_elements", "network_elements")

# job: the settings it reads, its constants, and the records it follows
EVENT_FITS = {
    "split": (("in_sample_share", "sparsities", "inner_folds"), {}, []),
    "sparse_starts": (("in_sample_share", "sparsities", "starts"), {}, []),
    "shrinking": (
        ("in_sample_share", "sparsities"),
        {},
        ["results/events/split/{part}.h5"],
    ),
    "group_sparsity": (("in_sample_share", "sparsities", "group_sparsity"), {}, []),
    "bases": (
        ("in_sample_share", "bases", *ELEMENTS),
        {"batch": BASES_PER_JOB},
        event_parts("group_sparsity"),
    ),
    "group_fits": (
        ("consensus_fits",),
        {"batch": GROUP_FITS_PER_JOB},
        event_parts("group_sparsity"),
    ),
}

# job: the settings it reads, the records it follows, and the tables it writes
EVENT_SUMMARIES = {
    "prediction": (
        (),
        event_parts("split", EACH_SPLIT) + event_parts("sparse_starts", EACH_SPLIT),
        event_tables(
            "prediction", "prediction_splits", "prediction_curves", "prediction_by_size"
        ),
    ),
    "memory": ((), event_parts("shrinking", EACH_SPLIT), event_tables("event_memory")),
    "generation": (
        ("in_sample_share", "generated_events"),
        event_parts("split"),
        event_tables(
            "event_generation",
            "event_sizes",
            "event_correlations",
            "event_moments",
            "event_basis",
        ),
    ),
    "information": (
        ("in_sample_share", "splits", "generated_events"),
        [],
        event_tables("event_information"),
    ),
    "consensus": (
        ("consensus_fits", "min_stability", "shuffles"),
        event_parts("group_sparsity")
        + event_parts(
            "group_fits", math.ceil(event_analysis.consensus_fits / GROUP_FITS_PER_JOB)
        ),
        event_tables("event_groups", "event_group_members"),
    ),
    "basis_space": (
        ELEMENTS,
        event_parts("group_sparsity") + EVENT_BASES,
        event_tables(
            "event_basis_summary",
            "event_basis_groups",
            "event_basis_nodes",
            "event_basis_edges",
        ),
    ),
    "social": (
        (*READING, *SOCIAL, "display_elements"),
        EVENT_BASES,
        event_tables("event_social"),
    ),
}


rule event_table:
    input:
        ask_for_event_job(
            "table",
            *READING,
            tables=checksums(EVENT_SOURCES),
            encoding=settings.tables.encoding,
        ),
    output:
        EVENT_MATRIX,
    log:
        "logs/events/table.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        sources=EVENT_SOURCES,
    shell:
        STAGE + "event_table {input:q} {output:q} {params.sources:q} 2> {log:q}"


for job, (names, constants, earlier) in EVENT_FITS.items():

    rule:
        name:
            f"event_{job}"
        input:
            request=ask_for_event_job(
                job, *names, constants=constants, seed=settings.seed
            ),
            records=[EVENT_MATRIX, *earlier],
        output:
            f"results/events/{job}/{{part,[0-9]+}}.h5",
        log:
            f"logs/events/{job}_{{part}}.log",
        conda:
            ENVIRONMENT
        resources:
            **EVENT_ALLOWANCE,
        shell:
            STAGE
            + "event_fits {input.request:q} {wildcards.part} {output:q} {input.records:q} 2> {log:q}"


for job, (names, earlier, tables) in EVENT_SUMMARIES.items():
    # The records are listed in the request, so that asking for fewer splits remakes the summary too.
    details = {"seed": settings.seed, "records": earlier}
    if job == "social":
        details |= {"tables": EVENT_SOURCES, "encoding": settings.tables.encoding}

    rule:
        name:
            f"event_{job}"
        input:
            request=ask_for_event_job(job, *names, **details),
            records=[EVENT_MATRIX, *earlier],
        output:
            record=f"results/events/{job}.h5",
            tables=tables,
        log:
            f"logs/events/{job}.log",
        localrule: job in ("prediction", "memory")
        conda:
            ENVIRONMENT
        resources:
            **EVENT_ALLOWANCE,
        shell:
            STAGE
            + "event_summaries {input.request:q} results/tables {output.record:q} {input.records:q} 2> {log:q}"


rule prediction:
    input:
        [
            EVENT_REQUESTS[job]
            for job in ("table", "split", "sparse_starts", "prediction")
        ],
        event_tables("prediction"),
    localrule: True


EVENT_RESULTS = [
    EVENT_MATRIX,
    *(table for *_, tables in EVENT_SUMMARIES.values() for table in tables),
]
TARGETS += [*EVENT_REQUESTS.values(), *EVENT_RESULTS]
