rule evaluate:
    """Fit and time one shard of the evaluation, test and darkened sets, and of the light curves."""
    input:
        faces=rules.split.output.faces,
        tuned=tuned_model,
        detections=detections,
        calibration=rules.calibrate_boxes.output.calibration,
    output:
        fits=f"{WORK}/{{method}}/fits-{{shard}}.h5",
        light=f"{WORK}/{{method}}/light-{{shard}}.h5",
    log:
        f"{LOGS}/{{method}}/evaluate-{{shard}}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        command=command("evaluate"),
        sources=sources("evaluate", method_modules),
        settings=settings(
            lambda w: {
                "start": plan(w).start,
                "shard": plan(w).shard(w.shard),
                "seed": config["seed"],
                "light_faces": light_faces(w),
            }
        ),
    shell:
        JOB


rule baseline:
    """Place the start shape in each box."""
    input:
        faces=rules.split.output.faces,
        boxed=rules.start.output.boxed,
        detections=detections,
        calibration=rules.calibrate_boxes.output.calibration,
    output:
        fits=f"{WORK}/baseline.h5",
    log:
        f"{LOGS}/baseline.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        command=command("baseline"),
        sources=sources("baseline"),
        settings=settings(lambda w: {"start": plan(w).start}),
    shell:
        JOB


rule publish:
    """Write a method's predictions, and its model with the measured errors."""
    input:
        faces=rules.split.output.faces,
        tuned=tuned_model,
        fits=tested(rules.evaluate.output.fits),
    output:
        model=f"{OUT}/models/{{method}}.h5",
        predictions=[
            f"{OUT}/predictions/{{method}}/{split}.csv"
            for split in ("evaluation", "test", "darkened")
        ],
        end_to_end=[
            f"{OUT}/predictions/{{method}}/detected/{split}.csv" for split in ("test", "darkened")
        ],
    log:
        f"{LOGS}/{{method}}/publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        command=command("publish"),
        sources=sources("publish", method_modules),
        settings=settings(lambda w: {"start": plan(w).start}),
    shell:
        JOB
