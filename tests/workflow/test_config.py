"""Mistakes stop a run before any job, with the key's name."""

import sys
from dataclasses import replace

import pytest
import yaml
from workflow.harness import REPOSITORY, execute, merged

from asmpipe.detect.detectors import DETECTORS
from asmpipe.errors import InputError
from asmpipe.planning.config_files import read_config
from asmpipe.planning.papers import PAPER_SETTINGS, departures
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
        ("datasets.imm.kind", "immm"),
        ("datasets.mine", {"kind": "folder"}),
        ("detector", "haar"),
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


@pytest.mark.parametrize("detector", DETECTORS)
def test_every_detector_can_be_chosen(detector):
    assert plans(detector=detector)["demo"].detector == detector


BOMB = "methods:\n  - &a0 [x, x]\n" + "".join(
    f"  - &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12)
)
BAD_FILES = {
    "report: {show_faces: false}\nreport: {bootstrap: 500}": "line 2: report is given twice",
    '{"report": {"show_faces": false, "show_faces": true}}': "show_faces is given twice",
    "methods: &loop [*loop]": "an alias refers to the value that holds it",
    BOMB: "with its aliases, this holds more than",
}


@pytest.mark.parametrize("text", BAD_FILES, ids=["repeated", "json", "loop", "bomb"])
def test_snakemake_refuses_repeated_keys_and_runaway_aliases(text, tmp_path):
    (tmp_path / "mine.yaml").write_text(text)
    command = [sys.executable, "-m", "snakemake", "-n", "-s", REPOSITORY / "Snakefile"]
    refused = execute([*command, "--configfile", "mine.yaml"], tmp_path, succeeds=False)
    assert BAD_FILES[text] in refused.terminal.splitlines()[-1]


def test_json_that_is_not_yaml_is_read(tmp_path):
    (tmp_path / "mine.json").write_text('{\n\t"results": "\\ud83d\\ude00"\n}')
    assert read_config(tmp_path / "mine.json") == {"results": "\N{GRINNING FACE}"}


def test_the_shipped_blocks_are_the_papers():
    methods = plans()["demo"].methods
    assert {
        name: {**methods[name].settings, **methods[name].search} for name in PAPER_SETTINGS
    } == PAPER_SETTINGS
    assert not any(map(departures, methods.values()))


@pytest.mark.parametrize(
    ("method", "part", "change"),
    [
        ("asm-svm", "train", {"svm": False}),
        ("asm", "search", {"limit": 1.5}),
        ("asm", "search", {"limit": [3.0, 1.5]}),
        ("elbp", "search", {"L": 0}),
        ("lbp-divided", "train", {"mirror": True}),
    ],
)
def test_any_changed_setting_is_a_departure_from_the_paper(method, part, change):
    plan = plans(method_settings={method: {part: change}})["demo"]
    assert {name: departures(m) for name, m in plan.methods.items() if departures(m)} == {
        method: change
    }


def test_the_papers_values_in_another_form_are_no_departure():
    search = {"L": [3, 2, 1, 0], "limit": [3]}
    asm = plans(method_settings={"asm": {"search": search}})["demo"].methods["asm"]
    assert departures(asm) == {}
    assert departures(replace(asm, search=asm.searches[0], searches=[])) == {}


def test_a_missing_dataset_stops_the_others_too_and_says_where_to_get_it(fresh, data):
    refused = fresh.run(dataset=["demo", "imm"], succeeds=False)
    assert "imm_face_db.tar.gz" in refused.terminal
    assert str(data / "imm") in refused.terminal
    assert not (fresh.folder / "results").exists()


def test_requests_grow_with_a_job_and_not_with_the_number_of_shards():
    small, large = (plans(datasets={"demo": {"subjects": n}})["demo"] for n in (41, 287))
    assert (small.shards, large.shards) == (1, 7)  # of 492 images each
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
