# Snakemake reads this on every run, beside any profile that --profile names.
__use_yte__: true
__definitions__:
  - from importlib.util import find_spec

rerun-incomplete: true # after a killed job
scheduler: greedy # the jobs are alike, so a solver would only cost time
nolock: true # the workflow locks each results folder itself, in a way that a kill cannot leave behind

# The progress bar. A clone also runs where only asmpipe's dependencies are installed.
?if find_spec("snakemake_logger_plugin_asmpipe"):
  logger: asmpipe
