rule render:
    """Draw one batch of the demo's generated faces."""
    input:
        tracked_history=history,
    output:
        folder=directory(f"{OUT}/faces/{{subjects}}-subjects/{{batch}}"),
    log:
        f"{LOGS}/render/{{subjects}}-subjects-{{batch}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        command=command("render"),
        sources=sources("render"),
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
        faces=f"{WORK}/ingested.h5",
    log:
        f"{LOGS}/ingest.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        command=command("ingest"),
        sources=sources("ingest"),
        settings=settings(lambda w: plan(w).ingest_settings(config)),
        fingerprint=dataset_fingerprint,
    shell:
        JOB


rule match_scheme:
    """Keep the annotations that a model trained elsewhere can be scored against."""
    input:
        ingested=rules.ingest.output.faces,
        model=tuned_model,
    output:
        faces=f"{WORK}/comparable.h5",
    log:
        f"{LOGS}/match_scheme.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        command=command("match_scheme"),
        sources=sources("match_scheme", scored_model_sources),
        settings=settings(lambda w: {}),
    shell:
        JOB
