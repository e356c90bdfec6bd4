"""Mistakes stop a run before any job, with the key's name."""

import pytest
import yaml
from workflow.harness import REPOSITORY, merged

from asmpipe.errors import InputError
from asmpipe.planning.plan import plan_datasets
from asmpipe.planning.resources import memory_mb, minutes
from asmpipe.stages.shards import in_shard

DEFAULTS = (REPOSITORY / "config.yaml").read_bytes()


def plans(**changes):
    config = merged(yaml.load(DEFAULTS, yaml.CSafeLoader), changes)
    return plan_datasets(config, REPOSITORY / "workflow/schemas/config.schema.yaml")


def nested(key, value):
    first, _, rest = key.partition(".")
    return {first: nested(rest, value) if rest else value}


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("sed", 1),
        ("seed", -1),
        ("dataset", "imn"),
        ("methods", ["asm", "lbp"]),
        ("results", "{a}"),
        ("shard_size", "many"),
        ("start", "given"),
        ("report.bootstrap", 3),
        ("datasets.demo.subjects", 296),
        ("datasets.imm.subjects", 5),
        ("datasets.xm2vts.configuration", "III"),
        ("method_settings.asm.train.varience", 0.9),
        ("method_settings.asm.train.variance", 2),
        ("method_settings.asm.search.n_s", []),
        ("method_settings.asm-2d.search", {"L": 3}),
        ("method_settings.mine", {"train": {}}),
        ("method_settings.mine.base", "mine"),
        ("detector_training.stages", 10),
        ("detector_training.tilts", 1),
        ("detector_training.false_certain", 1000),
    ],
)
def test_an_error_names_its_key(key, value):
    with pytest.raises(InputError) as raised:
        plans(**nested(key, value))
    assert f"config: {key}: " in str(raised.value)


def test_numbers_that_the_command_line_gives_as_text_are_read():
    plan = plans(**nested("method_settings.asm.train.ridge", "1e-3"))["demo"]
    assert plan.methods["asm"].settings["ridge"] == 0.001


def test_a_config_error_is_short_and_starts_no_job(fresh):
    refused = fresh.run("--config", "shardsize=20", succeeds=False)
    assert "shardsize: unknown key. Did you mean shard_size?" in refused.terminal
    assert refused.terminal.rstrip().endswith("shard_size?")
    assert not (fresh.folder / "results").exists()


def test_a_missing_dataset_stops_the_others_too_and_says_where_to_get_it(fresh, data):
    refused = fresh.run(dataset=["demo", "imm"], succeeds=False)
    assert "imm_face_db.tar.gz" in refused.terminal
    assert str(data / "imm") in refused.terminal
    assert not (fresh.folder / "results").exists()


def test_requests_grow_with_a_job_and_not_with_the_number_of_shards():
    small, large = (plans(datasets={"demo": {"subjects": n}})["demo"] for n in (25, 275))
    assert (small.shards, large.shards) == (1, 11)
    for need in (memory_mb, minutes):
        assert need("train", large, large.methods["asm"]) > need(
            "train", small, small.methods["asm"]
        )
        assert need("cache", large, None) == need("cache", small, None)
    assert minutes("grid", small, small.methods["asm"]) > minutes("grid", small, None)


def test_no_method_shares_its_block_with_another():
    """A YAML alias would make an edit to one method's block rerun others."""
    events = yaml.parse((REPOSITORY / "config.yaml").read_bytes())
    assert not any(isinstance(event, yaml.AliasEvent) for event in events)


@pytest.mark.parametrize("root", ["mine", "mine/figures"])
def test_results_may_not_land_on_the_data(root, tmp_path):
    datasets = {"mine": {"kind": "folder", "root": root}}
    with pytest.raises(InputError, match="Choose another folder for the results"):
        plans(dataset="mine", datasets=datasets, data=str(tmp_path), results=str(tmp_path))


@pytest.mark.parametrize("count", [2, 4, 12])
def test_shards_share_out_every_second_row_evenly(count):
    shards = [in_shard(range(0, 2360, 2), [index, count]) for index in range(count)]
    assert sorted(row for shard in shards for row in shard) == list(range(0, 2360, 2))
    assert max(map(len, shards)) < 1.1 * min(map(len, shards))
