#!/usr/bin/env bash
# Run the study in this folder on SLURM. This one small job submits all the others.
# `gregaria submit [flags]` submits it with your profile's partition and account; so does
# `sbatch -p PARTITION -A ACCOUNT scripts/controller.sbatch [flags]`. Flags go to Snakemake.
# If it reaches its time limit, submit it again: finished work is kept.
#SBATCH --job-name=gregaria
#SBATCH --output=gregaria-%j.log
#SBATCH --ntasks=1
#SBATCH --mem=2G
#SBATCH --time=24:00:00
#SBATCH --no-requeue
export PATH="$PATH:$PWD/.venv/bin"
exec gregaria run --profile slurm "$@"
