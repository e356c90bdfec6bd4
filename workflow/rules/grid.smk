rule grid:
    """Fit one shard of the evaluation set with every cell of the method's grid."""
    input:
        boxed=rules.start.output.boxed,
        cache=cached_features,
        trained=rules.train.output.trained,
    output:
        fits=f"{WORK}/{{method}}/grid-{{shard}}.h5",
    log:
        f"{LOGS}/{{method}}/grid-{{shard}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        command=command("grid"),
        sources=sources("grid", method_modules),
        settings=settings(
            lambda w: {"searches": method(w).searches, "shard": plan(w).shard(w.shard)}
        ),
    shell:
        JOB


rule tune:
    """Keep the cell with the lowest median MSE, and calibrate any confidence."""
    input:
        boxed=rules.start.output.boxed,
        cache=cached_features,
        trained=rules.train.output.trained,
        split=rules.split.output.split,
        calibration=rules.calibrate_boxes.output.calibration,
        fits=shards(rules.grid.output.fits),
    output:
        tuned=f"{WORK}/{{method}}/tuned.h5",
        cells=f"{WORK}/{{method}}/cells.json",
        table=f"{OUT}/grid/{{method}}.csv",
    log:
        f"{LOGS}/{{method}}/tune.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        command=command("tune"),
        sources=sources("tune", method_modules),
        settings=settings(
            lambda w: {
                "name": w.method,
                "detector": plan(w).detector,
                "min_face": config["min_face"],
                "training": plan(w).training_record(),
                "parent": method(w).parent,
                "public_data": plan(w).public_data,
            }
        ),
    shell:
        JOB
