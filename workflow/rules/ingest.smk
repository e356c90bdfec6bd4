rule render:
    """Draw one shard of the demo's generated faces."""
    input:
        tracked_code=code("render"),
    output:
        folder=directory(OUT + "/faces/in-{count}-shards/{shard}"),
    log:
        LOGS + "/render/{shard}-of-{count}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("render"),
        runtime=minutes("render"),
    params:
        stage="render",
        files=files,
        settings=settings(lambda w: {"subjects": plan(w).entry["subjects"], "seed": config["seed"], "shard": plan(w).shard(w.shard)}),
    shell:
        JOB


rule ingest:
    """Read and check every image and annotation."""
    input:
        tracked_code=code("ingest"),
        tracked_images=rendered_faces,
    output:
        faces=WORK + "/ingested.h5",
    log:
        LOGS + "/ingest.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("ingest"),
        runtime=minutes("ingest"),
    params:
        stage="ingest",
        files=files,
        settings=settings(lambda w: plan(w).ingest_settings(config)),
        fingerprint=lambda w: plan(w).inventory.fingerprint,
    shell:
        JOB
