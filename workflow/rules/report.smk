rule report:
    """Write the page, its tables and its figures."""
    input:
        faces=rules.split.output.faces,
        split=rules.split.output.split,
        baseline=tested(rules.baseline.output.fits),
        models=lambda w: every(w.dataset, rules.publish.output.model),
        fits=tested(rules.evaluate.output.fits, all_seeds=True),
        light=tested(rules.evaluate.output.light, all_seeds=True),
        cells=every_grid,
    output:
        record=f"{OUT}/run.json",
        tracked_page=report(f"{OUT}/report.html", category="{dataset}", labels={"file": "report"}),
        tracked_summary=report(
            f"{OUT}/summary.csv", category="{dataset}", labels={"file": "summary"}
        ),
        tracked_errors=f"{OUT}/face_errors.csv",
        tracked_text=f"{OUT}/summary.txt",
        # Snakemake would empty a directory() output, users' files and all. So one file stands for
        # each folder, and the job deletes the others that it wrote.
        tracked_table=f"{OUT}/tables/claims.csv",
        tracked_figure=f"{OUT}/figures/overview.svg",
    log:
        f"{LOGS}/report.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        command=command("report"),
        sources=sources("report", report_sources),
        settings=settings(lambda w: plan(w).report_record(config)),
    shell:
        JOB
