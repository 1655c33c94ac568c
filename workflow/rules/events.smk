# Who takes part in events: from the user's tables to groups, predictions and bits.

from gregaria.planning.event_jobs import MATRIX as EVENT_MATRIX, EventJobs

event_jobs = EventJobs(settings, *study.event_shape)
EVENT_FITS, EVENT_SUMMARIES = event_jobs.fits(), event_jobs.summaries()
EVENT_ALLOWANCE = allowance(event_jobs.seconds, event_jobs.megabytes)

EVENT_REQUESTS = {"table": request("event_table", event_jobs.table_request)}
for job_name, event_job in (EVENT_FITS | EVENT_SUMMARIES).items():
    EVENT_REQUESTS[job_name] = request(f"event_{job_name}", event_job.request)

EVENT_RESULTS = [EVENT_MATRIX]
for event_job in EVENT_SUMMARIES.values():
    EVENT_RESULTS += event_job.tables
TARGETS += [*EVENT_REQUESTS.values(), *EVENT_RESULTS]


rule event_table:
    input:
        EVENT_REQUESTS["table"],
    output:
        EVENT_MATRIX,
    log:
        "logs/events/table.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        sources=event_jobs.sources,
    shell:
        command("event_table {input:q} {output:q} {params.sources:q}")


for job_name, event_job in EVENT_FITS.items():

    rule:
        name:
            f"event_{job_name}"
        input:
            request=EVENT_REQUESTS[job_name],
            records=event_job.records,
        output:
            f"results/events/{job_name}/{{part,[0-9]+}}.h5",
        log:
            f"logs/events/{job_name}_{{part}}.log",
        conda:
            ENVIRONMENT
        resources:
            **EVENT_ALLOWANCE,
        shell:
            command("event_fits {input.request:q} {wildcards.part} {output:q} {input.records:q}")


for job_name, event_job in EVENT_SUMMARIES.items():

    rule:
        name:
            f"event_{job_name}"
        input:
            request=EVENT_REQUESTS[job_name],
            records=event_job.records,
        output:
            record=f"results/events/{job_name}.h5",
            tables=event_job.tables,
        log:
            f"logs/events/{job_name}.log",
        localrule: job_name in ("prediction", "memory")
        conda:
            ENVIRONMENT
        resources:
            **EVENT_ALLOWANCE,
        shell:
            command("event_summaries {input.request:q} results/tables {output.record:q} {input.records:q}")


rule prediction:
    input:
        [EVENT_REQUESTS[name] for name in ("table", "split", "sparse_starts", "prediction")],
        EVENT_SUMMARIES["prediction"].tables,
    localrule: True
