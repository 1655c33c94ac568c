# Your cluster. These three are all that most sites need; `gregaria submit` reads them too.
jobs: 100  # the most that may be queued or running at once
default-resources:
  mem_mb: 1000  # each rule asks for its own memory and time; this is the fallback
  # slurm_partition: short
  # slurm_account: my_lab

executor: slurm
local-cores: 1
retries: 2  # each with twice the time and memory, from the last checkpoint
latency-wait: 60  # seconds for a file to appear on a shared disk
slurm-jobname-prefix: gregaria
slurm-init-seconds-before-status-checks: 15
# sacct misses cancelled jobs, and hangs where accounting is off.
slurm-status-command: squeue
# Otherwise a shell expands whatever is in --config, treatment names included.
slurm-pass-command-as-script: true
