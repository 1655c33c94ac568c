# From each treatment's statistics to its gathered posterior.
#
# Chains are kept in files that no rule declares, because Snakemake deletes the outputs of a failed job.
# A job's output is an empty receipt beside them.

from gregaria.commands.job_environment import default_launcher
from gregaria.planning.fit_jobs import FitJobs
from gregaria.planning.fitting import ANNEALING, PILOT, SAMPLING, TOLERANCE
from gregaria.planning.gathered import posterior_file, request_kind

FITTINGS = study.fittings
POSTERIORS = {fitting.treatment: str(posterior_file(fitting)) for fitting in FITTINGS.values()}
FIT_REQUESTS = {name: request(request_kind(fitting), vars(fitting)) for name, fitting in FITTINGS.items()}
POSTERIOR_REQUESTS = list(FIT_REQUESTS.values())
TARGETS += [*POSTERIOR_REQUESTS, *POSTERIORS.values()]

LAUNCHER = settings.jobs.launcher or default_launcher(ON_CLUSTER, IN_CONDA)
fit_jobs = FitJobs(study, ON_CLUSTER, workflow.resource_settings.cores or 1, LAUNCHER)
MPI = {"mpi": fit_jobs.launcher, "tasks": fit_jobs.ranks} if settings.jobs.ranks > 1 else {}
CHECKPOINTS = settings.jobs.checkpoint_seconds


wildcard_constraints:
    name="[^/]+",
    first="[0-9]+",
    last="[0-9]+",


for stage, earlier in ((PILOT, None), (TOLERANCE, ANNEALING)):

    rule:
        name:
            stage
        input:
            lambda wildcards, earlier=earlier: fit_jobs.receipts(wildcards.name, earlier) if earlier else [],
        output:
            f"results/chains/{{name}}/{stage}-{{key}}/done",
        log:
            f"logs/{stage}/{{name}}/{{key}}.log",
        conda:
            ENVIRONMENT
        resources:
            **allowance(lambda wildcards, stage=stage: fit_jobs.most_seconds(wildcards.name, stage), 1500),
        params:
            stage=stage,
            fitting=lambda wildcards, stage=stage: fit_jobs.as_json(wildcards.name, stage, wildcards.key),
            seconds=CHECKPOINTS,
        shell:
            command("fit {params.stage} {output:q} {params.fitting:q} {params.seconds}")


for stage, earlier in ((ANNEALING, PILOT), (SAMPLING, TOLERANCE)):

    rule:
        name:
            stage
        input:
            lambda wildcards, earlier=earlier: fit_jobs.receipts(wildcards.name, earlier),
        output:
            f"results/chains/{{name}}/{stage}-{{key}}/jobs/{{first}}-{{last}}-{{length}}.done",
        log:
            f"logs/{stage}/{{name}}/{{key}}-{{first}}-{{last}}-{{length}}.log",
        conda:
            ENVIRONMENT
        threads: fit_jobs.threads if MPI else 1
        resources:
            **allowance(
                lambda wildcards, stage=stage: fit_jobs.chain_seconds(wildcards, stage), fit_jobs.megabytes
            ),
            **MPI,
        params:
            stage=stage,
            fitting=lambda wildcards, stage=stage: fit_jobs.as_json(wildcards.name, stage, wildcards.key),
            seconds=CHECKPOINTS,
            ranks=fit_jobs.ranks,
            launch=fit_jobs.launch,
        shell:
            command(
                "fit {params.stage} {output:q} {params.fitting:q} {params.seconds} "
                "{wildcards.first} {wildcards.last} {params.ranks}",
                launch="{params.launch} ",
            )


rule gather:
    input:
        request=lambda wildcards: FIT_REQUESTS[wildcards.name],
        chains=lambda wildcards: fit_jobs.receipts(wildcards.name, SAMPLING),
    output:
        "results/posterior/{name}.nc",
    log:
        "logs/gather/{name}.log",
    conda:
        ENVIRONMENT
    resources:
        **allowance(lambda wildcards: fit_jobs.most_seconds(wildcards.name, SAMPLING), 1500),
    params:
        seconds=CHECKPOINTS,
    shell:
        command("gather {input.request:q} {output:q} {params.seconds}")
