rule split:
    """Assign the faces to train, evaluation, test and darkened, by the dataset's protocol."""
    input:
        ingested=faces_to_split,
    output:
        split=f"{WORK}/split.json",
        faces=f"{WORK}/faces.h5",
        table=f"{OUT}/splits.csv",
    log:
        f"{LOGS}/split.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        command=command("split"),
        sources=sources("split"),
        settings=settings(lambda w: {"entry": plan(w).entry, "seed": config["seed"]}),
    shell:
        JOB
