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
        sources=sources("split", split_file),
        settings=settings(lambda w: plan(w).split_settings(config)),
    shell:
        JOB
