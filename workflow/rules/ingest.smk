rule render:
    """Draw one batch of the demo's generated faces."""
    input:
        tracked_history=history,
    output:
        folder=directory(OUT + "/faces/{subjects}-subjects/{batch}"),
    log:
        LOGS + "/render/{subjects}-subjects-{batch}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        sources=sources("render"),
        files=files,
        settings=settings(
            lambda w: {
                "subjects": plan(w).entry["subjects"],
                "seed": config["seed"],
                "shard": [int(w.batch), plan(w).batches],
            }
        ),
    shell:
        JOB


rule ingest:
    """Read and check every image and annotation."""
    input:
        tracked_history=history,
        tracked_images=rendered_faces,
    output:
        faces=WORK + "/ingested.h5",
    log:
        LOGS + "/ingest.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        sources=sources("ingest"),
        files=files,
        settings=settings(lambda w: plan(w).ingest_settings(config)),
        fingerprint=lambda w: plan(w).inventory.fingerprint,
    shell:
        JOB


rule match_scheme:
    """Keep the annotations that a model trained elsewhere can be scored against."""
    input:
        ingested=rules.ingest.output.faces,
        model=tuned_model,
    output:
        faces=WORK + "/comparable.h5",
    log:
        LOGS + "/match_scheme.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        sources=sources("match_scheme", scored_model_sources),
        files=files,
        settings=settings(lambda w: {}),
    shell:
        JOB
