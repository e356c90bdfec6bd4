# Snakemake reads this on every run, beside any profile that --profile names.
rerun-incomplete: true # after a killed job
scheduler: greedy # the jobs are alike, so a solver would only cost time
nolock: true # the workflow locks each results folder itself, in a way that a kill cannot leave behind
