# Snakemake applies this to every run of the workflow.
cores: all
keep-going: true
rerun-incomplete: true
scheduler: greedy
# Whatever determines a result is in its path or its request file, so packing and resources rerun nothing.
rerun-triggers: [mtime]
