# Files that say what is asked for. See `request` in common.smk.


rule request:
    output:
        "results/requests/{kind}/{fingerprint,[0-9a-f]+}.json",
    log:
        "logs/requests/{kind}-{fingerprint}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        payload=lambda wildcards: REQUESTS[wildcards.kind],
    shell:
        command("request {output:q} {params.payload:q}")
