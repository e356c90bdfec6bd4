rule train:
    """Train one method at every level, whatever its grid asks for."""
    input:
        boxed=rules.start.output.boxed,
        cache=cached_features,
    output:
        trained=f"{WORK}/{{method}}/trained.h5",
    log:
        f"{LOGS}/{{method}}/train.log",
    priority: 1  # the longest jobs, which would otherwise end a run with idle cores
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        command=command("train"),
        sources=sources("train", method_modules),
        settings=settings(
            lambda w: {
                "base": method(w).base,
                "settings": method(w).settings,
                "seed": plan(w).seed,
                "parent": method(w).parent,
                "code": [sources(name, method_modules)(w) for name in ("cache", "train")],
            }
        ),
    shell:
        JOB
