rule detect:
    """Find the faces in one shard of the images."""
    input:
        faces=rules.split.output.faces,
    output:
        detections=WORK + "/detections-{shard}.json",
    log:
        LOGS + "/detect/{shard}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        sources=sources("detect", detector_sources),
        files=files,
        settings=settings(
            lambda w: {
                "detector": plan(w).detector,
                "min_face": config["min_face"],
                "shard": plan(w).shard(w.shard),
            }
        ),
    shell:
        JOB


rule frame:
    """Learn how the detector frames the training faces."""
    input:
        faces=rules.split.output.faces,
        detections=shards(rules.detect.output.detections),
    output:
        framing=WORK + "/framing.json",
    log:
        LOGS + "/frame.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        sources=sources("frame"),
        files=files,
        settings=settings(lambda w: {"start": plan(w).start}),
    shell:
        JOB


rule start:
    """Give each face its box: the given one, or the detector's."""
    input:
        faces=rules.split.output.faces,
        framing=if_detected(lambda w: expand(rules.frame.output.framing, **w)),
        detections=if_detected(shards(rules.detect.output.detections)),
    output:
        boxed=WORK + "/boxed.h5",
    log:
        LOGS + "/start.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        sources=sources("start"),
        files=files,
        settings=settings(lambda w: {}),
    shell:
        JOB


rule train_detector:
    """Train the census-transform detector. Only `make bundle`, or its output's name, asks for it."""
    input:
        faces=rules.split.output.faces,
    output:
        weights=OUT + "/detector.h5",
    log:
        LOGS + "/train_detector.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        sources=sources("train_detector"),
        files=files,
        settings=settings(
            lambda w: {"settings": config["detector_training"], "seed": config["seed"]}
        ),
    shell:
        JOB
