rule cache:
    """Store one feature's images at every level, for one shard."""
    input:
        tracked_code=code("cache", lambda w: [f"asmpipe.features.{w.feature}"]),
        boxed=rules.start.output.boxed,
        pyramid=cached_pyramid,
    output:
        train=OUT + "/cache/{feature}/train-{shard}.h5",
        evaluation=OUT + "/cache/{feature}/evaluation-{shard}.h5",
    log:
        LOGS + "/cache/{feature}-{shard}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("cache"),
        runtime=minutes("cache"),
    params:
        stage="cache",
        files=files,
        settings=settings(lambda w: {"feature": w.feature, "shard": plan(w).shard(w.shard)}),
    shell:
        JOB
