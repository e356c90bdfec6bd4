"""Folds by subject, and a split from a file."""

from collections import Counter

import pytest
from data.test_protocols import FOLDER, people

from asmpipe.datasets.folds import as_scored
from asmpipe.datasets.splits import make_split, split_of_repeat
from asmpipe.errors import InputError


def test_every_face_tests_once_and_never_beside_its_subject():
    dataset = people([1, 2, 3, 4, 5, 6] * 3)
    shipped = make_split(dataset, FOLDER, 0, folds=4).applied_to(dataset)
    assert len(shipped.rows("train") + shipped.rows("evaluation")) == 63
    tests = Counter()
    for number in range(1, 5):
        fold = split_of_repeat(shipped, 4, number, 0).applied_to(shipped)
        assert [face.key for face in fold.faces] == [face.key for face in shipped.faces]
        train, tune, test, dark = (
            {fold.faces[row].subject for row in fold.rows(split)}
            for split in ("train", "evaluation", "test", "darkened")
        )
        assert len(train | tune | test) == len(train) + len(tune) + len(test) == 18
        assert dark == test
        assert len(fold.rows("test")) in (15, 16)
        tests.update(fold.rows("test") + fold.rows("darkened"))
    assert tests == Counter(range(126))
    assert as_scored(shipped).rows("darkened") == list(range(63, 126))


@pytest.mark.parametrize(
    ("counts", "message"), [([5, 5], "3 are too many for 2 subjects"), ([1] * 4, "Fold 1 has")]
)
def test_too_few_subjects_for_the_folds(counts, message):
    with pytest.raises(InputError, match=message):
        make_split(people(counts), FOLDER, 0, folds=3)


def from_file(folder, text):
    (folder / "split.csv").write_text(text)
    dataset = people([2] * 8)
    return make_split(dataset, FOLDER, 0, file=folder / "split.csv").applied_to(dataset)


def test_a_file_decides_the_split_and_a_shared_subject_is_named(tmp_path):
    rows = "0_0,train\n0_1,test\n1_0,train\n1_1,Training\n2_0,val\n0_1,darkened\n"
    dataset = from_file(tmp_path, f"Image,Split\n{rows}")
    assert [(face.image, face.split) for face in dataset.faces] == [
        *(("0_0", "train"), ("0_1", "test"), ("1_0", "train"), ("1_1", "train")),
        *(("2_0", "evaluation"), ("0_1", "darkened")),
    ]
    assert "Training also sees 1 test subject" in dataset.notes[0]
    assert "Left out 11 faces" in dataset.notes[1]


def test_with_no_evaluation_rows_training_faces_evaluate(tmp_path):
    rows = "".join(f"{n}_0,{'train' if n else 'test'}\n" for n in range(8))
    dataset = from_file(tmp_path, f"image,split\n{rows}")
    assert (dataset.rows("test"), len(dataset.rows("evaluation"))) == ([0], 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs the columns image and split"),
        ("image,split\n0_0,trian", "'trian' is not train"),
        ("image,split\n0_0,train\n0_0,test", "0_0 is in two splits"),
        ("image,split\n9_9,train", "images that the dataset lacks"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        from_file(tmp_path, text)
