rule evaluate:
    """Fit and time one shard of the evaluation, test and darkened sets."""
    input:
        faces=rules.split.output.faces,
        tuned=tuned_model,
        detections=rules.detect.output.detections,
        framing=rules.frame.output.framing,
    output:
        fits=WORK + "/{method}/fits-{shard}.h5",
    log:
        LOGS + "/{method}/evaluate-{shard}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        sources=sources("evaluate", method_modules),
        files=files,
        settings=settings(lambda w: {"start": plan(w).start, "shard": plan(w).shard(w.shard)}),
    shell:
        JOB


rule baseline:
    """Place the start shape in each box."""
    input:
        boxed=rules.start.output.boxed,
        detections=shards(rules.detect.output.detections),
        framing=rules.frame.output.framing,
    output:
        fits=WORK + "/baseline.h5",
    log:
        LOGS + "/baseline.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        sources=sources("baseline"),
        files=files,
        settings=settings(lambda w: {"start": plan(w).start}),
    shell:
        JOB


rule publish:
    """Write a method's predictions, and its model with the measured errors."""
    input:
        faces=rules.split.output.faces,
        tuned=tuned_model,
        fits=shards(rules.evaluate.output.fits),
    output:
        model=OUT + "/models/{method}.h5",
        predictions=[
            OUT + f"/predictions/{{method}}/{split}.csv"
            for split in ("evaluation", "test", "darkened")
        ],
        end_to_end=directory(OUT + "/predictions/{method}/detected"),
    log:
        LOGS + "/{method}/publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        sources=sources("publish", method_modules),
        files=files,
        settings=settings(lambda w: {"start": plan(w).start}),
    shell:
        JOB
