# snakemake --profile profiles/slurm. See docs/clusters.md.
executor: slurm
jobs: 100 # in the queue at once
local-cores: 2 # for the tiny jobs, which stay on this machine
retries: 1 # with twice the memory and time
latency-wait: 60 # seconds for a network file system to show a job's output
show-failed-logs: true
slurm-status-command: squeue # also works on a cluster that keeps no accounts
# default-resources:
#   slurm_account: my-project
#   slurm_partition: short
