rule cache:
    """Store one feature's images at every level, for one shard."""
    input:
        boxed=rules.start.output.boxed,
        pyramid=cached_pyramid,
    output:
        cache=f"{OUT}/cache/{{feature}}/{{shard}}.h5",
    log:
        f"{LOGS}/cache/{{feature}}-{{shard}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        command=command("cache"),
        sources=sources("cache", feature_module),
        settings=settings(lambda w: {"feature": w.feature, "shard": plan(w).shard(w.shard)}),
    shell:
        JOB
