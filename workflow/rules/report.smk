rule report:
    """Write the page, its tables and its figures."""
    input:
        tracked_faces=rules.split.output,
        tracked_baseline=rules.baseline.output.fits,
        tracked_methods=method_results,
    output:
        record=f"{OUT}/run.json",
        tracked_page=report(f"{OUT}/report.html", category="{dataset}", labels={"file": "report"}),
        tracked_summary=report(
            f"{OUT}/summary.csv", category="{dataset}", labels={"file": "summary"}
        ),
        tracked_text=f"{OUT}/summary.txt",
        tracked_tables=directory(f"{OUT}/tables"),
        tracked_figures=directory(f"{OUT}/figures"),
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
