rule evaluate:
    """Fit and time one shard of the evaluation, test and darkened sets."""
    input:
        tracked_code=method_code("evaluate"),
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
        mem_mb=memory("evaluate"),
        runtime=minutes("evaluate"),
    params:
        stage="evaluate",
        files=files,
        settings=settings(lambda w: {"start": plan(w).start, "shard": plan(w).shard(w.shard)}),
    shell:
        JOB


rule baseline:
    """Place the start shape in each box."""
    input:
        tracked_code=code("baseline"),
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
        mem_mb=memory("baseline"),
        runtime=minutes("baseline"),
    params:
        stage="baseline",
        files=files,
        settings=settings(lambda w: {"start": plan(w).start}),
    shell:
        JOB


rule publish:
    """Write a method's predictions, and its model with the measured errors."""
    input:
        tracked_code=method_code("publish"),
        faces=rules.split.output.faces,
        tuned=tuned_model,
        fits=shards(rules.evaluate.output.fits),
    output:
        model=OUT + "/models/{method}.h5",
        predictions=[OUT + f"/predictions/{{method}}/{split}.csv" for split in ("evaluation", "test", "darkened")],
        end_to_end=directory(OUT + "/predictions/{method}/detected"),
    log:
        LOGS + "/{method}/publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("publish"),
        runtime=minutes("publish"),
    params:
        stage="publish",
        files=files,
        settings=settings(lambda w: {"start": plan(w).start}),
    shell:
        JOB
