# snakemake --profile profiles/generic. schedulers.py has the commands. See docs/clusters.md.
executor: cluster-generic
cluster-generic-submit-cmd: submit.py
cluster-generic-status-cmd: status.py
cluster-generic-cancel-cmd: cancel.py
jobs: 100 # in the queue at once
local-cores: 2 # for the tiny jobs, which stay on this machine
retries: 1 # with twice the memory and time
latency-wait: 60 # seconds for a network file system to show a job's output
max-status-checks-per-second: 2
show-failed-logs: true
