rule report:
    """Write the page, its tables and its figures."""
    input:
        tracked_faces=rules.split.output,
        tracked_baseline=rules.baseline.output.fits,
        tracked_methods=method_results,
    output:
        record=OUT + "/run.json",
        tracked_page=report(OUT + "/report.html", category="{dataset}", labels={"file": "report"}),
        tracked_summary=report(
            OUT + "/summary.csv", category="{dataset}", labels={"file": "summary"}
        ),
        tracked_text=OUT + "/summary.txt",
        tracked_tables=directory(OUT + "/tables"),
        tracked_figures=directory(OUT + "/figures"),
    log:
        LOGS + "/report.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory,
        runtime=minutes,
    params:
        sources=sources("report", report_sources),
        files=files,
        settings=settings(lambda w: plan(w).report_record(config)),
    shell:
        JOB
