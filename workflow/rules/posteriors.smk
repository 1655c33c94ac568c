"""From each treatment's statistics to its gathered posterior.

Chains are kept in files that no rule declares, because Snakemake deletes the outputs of a failed job.
A job's output is an empty receipt beside them.
"""

from functools import cache

from gregaria.planning.fitting import ANNEALING, PILOT, SAMPLING, TOLERANCE
from gregaria.planning.jobs import chain_ranges, chains_per_job, most_simulations, seconds_per_simulation

FITTINGS = study.fittings
POSTERIORS = {fitting.treatment: f"results/posterior/{name}.nc" for name, fitting in FITTINGS.items()}
FIT_REQUESTS = {name: request(f"posterior/{name}", vars(fitting)) for name, fitting in FITTINGS.items()}
POSTERIOR_REQUESTS = list(FIT_REQUESTS.values())
TARGETS += [*POSTERIOR_REQUESTS, *POSTERIORS.values()]

LAUNCHER = settings.jobs.launcher or (
    "srun -K --mpi=pmi2" if ON_CLUSTER else shlex.quote(str(Path(sys.executable).with_name("mpiexec")))
)
# What a receipt vouches for beyond its folder's fingerprint.
LENGTHS = {
    ANNEALING: settings.annealing.iterations,
    SAMPLING: settings.sampling.draws,
}
FIT = f"fit {{rule}} {{output:q}} {{params.fitting:q}} {settings.jobs.checkpoint_seconds}"


@cache
def receipts(name, stage):
    fitting = FITTINGS[name]
    folder = fitting.stage_folder(stage)
    if stage in (PILOT, TOLERANCE):
        return [f"{folder}/done"] * (stage == TOLERANCE or fitting.needs_pilot)
    chains = fitting.chain_count(stage)
    cores = (workflow.resource_settings.cores or 1) // settings.jobs.ranks or 1
    packed = chains_per_job(chains, settings.chains_per_job, ON_CLUSTER, len(FITTINGS), cores)
    return [f"{folder}/jobs/{part[0]}-{part[-1]}-{LENGTHS[stage]}.done" for part in chain_ranges(chains, packed)]


@cache
def as_json(name):
    return FITTINGS[name].to_json()


@cache
def most_seconds(name, stage):
    return most_simulations(FITTINGS[name], stage) * seconds_per_simulation(FITTINGS[name])


def chains_in(wildcards):
    return int(wildcards.last) - int(wildcards.first) + 1


def ranks_for(wildcards):
    return min(settings.jobs.ranks, chains_in(wildcards))


def chain_allowance(stage):
    def seconds(wildcards):
        share = chains_in(wildcards) / FITTINGS[wildcards.name].chain_count(stage)
        return most_seconds(wildcards.name, stage) * share / ranks_for(wildcards)

    return allowance(seconds, 600 * settings.jobs.ranks)


wildcard_constraints:
    name="[^/]+",
    first="[0-9]+",
    last="[0-9]+",


for stage, earlier in ((PILOT, None), (TOLERANCE, ANNEALING)):

    rule:
        name:
            stage
        input:
            lambda wildcards, earlier=earlier: receipts(wildcards.name, earlier) if earlier else [],
        output:
            f"results/chains/{{name}}/{stage}-{{key}}/done",
        log:
            f"logs/{stage}/{{name}}/{{key}}.log",
        conda:
            ENVIRONMENT
        resources:
            **allowance(lambda wildcards, stage=stage: most_seconds(wildcards.name, stage), 1000),
        params:
            fitting=lambda wildcards: as_json(wildcards.name),
        shell:
            STAGE + FIT + " 2> {log:q}"


for stage, earlier in ((ANNEALING, PILOT), (SAMPLING, TOLERANCE)):

    rule:
        name:
            stage
        input:
            lambda wildcards, earlier=earlier: receipts(wildcards.name, earlier),
        output:
            f"results/chains/{{name}}/{stage}-{{key}}/jobs/{{first}}-{{last}}-{{length}}.done",
        log:
            f"logs/{stage}/{{name}}/{{key}}-{{first}}-{{last}}-{{length}}.log",
        conda:
            ENVIRONMENT
        resources:
            **chain_allowance(stage),
        params:
            fitting=lambda wildcards: as_json(wildcards.name),
            ranks=ranks_for,
            launch=lambda wildcards: f"{LAUNCHER} -n {ranks_for(wildcards)}" * (ranks_for(wildcards) > 1),
        shell:
            "{params.launch} " + STAGE + FIT + " {wildcards.first} {wildcards.last} {params.ranks} 2> {log:q}"


rule gather:
    input:
        request=lambda wildcards: FIT_REQUESTS[wildcards.name],
        chains=lambda wildcards: receipts(wildcards.name, SAMPLING),
    output:
        "results/posterior/{name}.nc",
    log:
        "logs/gather/{name}.log",
    conda:
        ENVIRONMENT
    resources:
        **allowance(lambda wildcards: most_seconds(wildcards.name, SAMPLING), 1500),
    shell:
        STAGE + f"gather {{input.request:q}} {{output:q}} {settings.jobs.checkpoint_seconds} 2> {{log:q}}"
