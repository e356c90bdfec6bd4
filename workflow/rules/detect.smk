rule detect:
    """Find the faces in one shard of the images."""
    input:
        faces=rules.split.output.faces,
    output:
        detections=f"{WORK}/detections-{{shard}}.h5",
    log:
        f"{LOGS}/detect/{{shard}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        command=command("detect"),
        sources=sources("detect", detector_sources),
        settings=settings(
            lambda w: {
                "detector": plan(w).detector,
                "min_face": config["min_face"],
                "shard": plan(w).shard(w.shard),
            }
        ),
    shell:
        JOB


rule calibrate_boxes:
    """Learn where the detector's box lies on a training face."""
    input:
        faces=rules.split.output.faces,
        detections=detections,
    output:
        calibration=f"{WORK}/box_calibration.json",
    log:
        f"{LOGS}/calibrate_boxes.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        command=command("calibrate_boxes"),
        sources=sources("calibrate_boxes"),
        settings=settings(lambda w: {"start": plan(w).start}),
    shell:
        JOB


rule start:
    """Give each face its box: the given one, or the detector's."""
    input:
        faces=rules.split.output.faces,
        shared=shared_boxes,
        calibration=if_detecting(lambda w: expand(rules.calibrate_boxes.output.calibration, **w)),
        detections=if_detecting(detections),
    output:
        boxed=f"{WORK}/boxed.h5",
    log:
        f"{LOGS}/start.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        command=command("start"),
        sources=sources("start"),
        settings=settings(lambda w: {}),
    shell:
        JOB


rule train_detector:
    """Train the census-transform detector. Only `make bundle`, or its output's name, asks for it."""
    input:
        faces=rules.split.output.faces,
    output:
        weights=f"{OUT}/detector.h5",
    log:
        f"{LOGS}/train_detector.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        command=command("train_detector"),
        sources=sources("train_detector"),
        settings=settings(
            lambda w: {"settings": config["detector_training"], "seed": config["seed"]}
        ),
    shell:
        JOB
