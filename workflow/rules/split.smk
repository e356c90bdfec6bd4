rule split:
    """Assign the faces to train, evaluation, test and darkened, by the dataset's protocol."""
    input:
        ingested=faces_to_split,
    output:
        faces=WORK + "/faces.h5",
        table=OUT + "/splits.csv",
    log:
        LOGS + "/split.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        sources=sources("split"),
        files=files,
        settings=settings(lambda w: {"entry": plan(w).entry, "seed": config["seed"]}),
    shell:
        JOB
