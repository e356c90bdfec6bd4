# Input functions: the files that a job reads, where those depend on the plan.


def history(wildcards):
    return results_lock.history(Path(config["results"], wildcards.dataset))


def rendered_faces(wildcards):
    subjects, batches = plan(wildcards).entry.get("subjects"), range(plan(wildcards).batches)
    return expand(rules.render.output.folder, subjects=subjects, batch=batches, **wildcards)


def faces_to_split(wildcards):
    if plan(wildcards).repeat_of:
        return f"{WORK}/faces.h5".format(dataset=origin(wildcards))
    checked = rules.match_scheme if plan(wildcards).scored_model else rules.ingest
    return expand(checked.output.faces, **wildcards)[0]


def shards(pattern):
    return lambda w: expand(pattern, **{**w, "shard": range(plan(w).shards)})


def detections(wildcards):
    return every(origin(wildcards), rules.detect.output.detections)


def if_detecting(paths):
    return lambda w: paths(w) if plan(w).start == "detected" and not plan(w).repeat_of else []


def shared_boxes(wildcards):
    repeated = plan(wildcards).repeat_of
    return f"{WORK}/boxed.h5".format(dataset=repeated) if repeated else []


def tested(pattern, all_seeds=False):
    """From each run whose models are tested, for the job's own method or else for all."""

    def paths(wildcards):
        own = plan(wildcards)
        paths = expand(
            pattern,
            dataset=[each.name for each in own.testers if all_seeds or each.seed == own.seed],
            method=wildcards.get("method") or own.methods,
            shard=range(own.shards),
        )
        return list(dict.fromkeys(paths))

    return paths


def cached_features(wildcards):
    """The method's features: the job's own shard, or else all of them."""
    return expand(
        rules.cache.output.cache,
        dataset=origin(wildcards),
        feature=method(wildcards).features,
        shard=wildcards.get("shard") or range(plan(wildcards).shards),
    )


def cached_pyramid(wildcards):
    if wildcards.feature == "pyramid":
        return []
    return expand(rules.cache.output.cache, **{**wildcards, "feature": "pyramid"})


def tuned_model(wildcards):
    return plan(wildcards).scored_model or expand(rules.tune.output.tuned, **wildcards)[0]


def every(dataset, *patterns):
    """These outputs of every job on the dataset, with the methods in their order."""
    each = WITH_REPEATS[dataset]
    paths = expand(
        list(patterns),
        dataset=dataset,
        method=each.methods,
        shard=range(each.shards),
        feature=each.features,
    )
    return list(dict.fromkeys(paths))


def every_grid(wildcards):
    return [] if plan(wildcards).scored_model else every(wildcards.dataset, rules.tune.output.cells)


def every_output(dataset):
    """All of a dataset's files. If only the report were asked for, none that is lost would return."""
    own = PLANS[dataset]
    fitting = "split calibrate_boxes start" + " train grid tune" * (not own.scored_model)
    once = "ingest detect publish report " + ("match_scheme" if own.scored_model else "cache")
    stages = [(dataset, f"{once} {fitting}")]
    stages += [(each.name, f"{fitting} baseline evaluate") for each in own.testers]
    return [
        path
        for each, names in stages
        for name in names.split()
        for path in every(each, *getattr(rules, name).output)
    ]
