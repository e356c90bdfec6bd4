rule cache:
    """Store one feature's images at every level, for one shard."""
    input:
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
        mem_mb=memory,
        runtime=minutes,
    params:
        sources=sources("cache", feature_module),
        files=files,
        settings=settings(lambda w: {"feature": w.feature, "shard": plan(w).shard(w.shard)}),
    shell:
        JOB
