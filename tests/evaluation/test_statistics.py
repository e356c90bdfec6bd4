import numpy as np
import pytest
from scipy import stats

from asmpipe.evaluation.statistics import Bootstrap


def sample_of(subjects, resamples=50, seed=0):
    return Bootstrap(subjects, resamples, seed).sample(subjects)


def resampled_faces(sample):
    """Each draw spelt out as a list of faces, the slow way."""
    faces = np.arange(len(sample.subjects))
    return [np.repeat(faces, counts[sample.subjects].astype(int)) for counts in sample.counts.T]


def test_every_draw_is_the_statistic_of_whole_resampled_subjects():
    random = np.random.default_rng(1)
    sample = sample_of([f"s{n}" for n in random.integers(9, size=60)])
    values = random.gamma(2, size=60)
    values[[3, 17]], values[[5, 40, 41]] = np.nan, np.inf
    drawn = [values[faces] for faces in resampled_faces(sample)]
    assert np.array_equal(drawn[0], values, equal_nan=True)
    assert (sample.counts.sum(axis=0) == 9).all()
    finite = [draw[np.isfinite(draw)] for draw in drawn]
    assert sample.mean(values).draws == pytest.approx([draw.mean() for draw in finite])
    assert sample.variance(values).draws == pytest.approx([draw.var() for draw in finite])
    assert sample.median(values).draws == pytest.approx([np.nanmedian(draw) for draw in drawn])


@pytest.mark.parametrize("seeds", [1, 3])
def test_draws_of_many_subjects_are_the_same_statistics(seeds):
    random = np.random.default_rng(6)
    subjects = [f"s{n}" for n in random.integers(700, size=1500)]
    sample = Bootstrap(subjects, 150, 0, seeds).sample(subjects)
    values = random.gamma(2, size=1500 * seeds)
    drawn = [values[faces] for faces in resampled_faces(sample)]
    assert (sample.counts.sum(axis=0) == len(set(subjects)) * seeds).all()
    assert len({draw.mean() for draw in drawn}) == 151
    assert sample.mean(values).draws == pytest.approx([draw.mean() for draw in drawn])
    assert sample.median(values).draws.tolist() == [np.median(draw) for draw in drawn]


def test_roc_area_is_the_mann_whitney_statistic_with_ties():
    random = np.random.default_rng(2)
    sample = sample_of([f"s{n % 10}" for n in range(80)], resamples=10)
    failed = random.random(80) < 0.4
    scores = np.round(random.normal(1 - failed), 0)
    expected = []
    for faces in resampled_faces(sample):
        good, bad = scores[faces][~failed[faces]], scores[faces][failed[faces]]
        expected.append(stats.mannwhitneyu(good, bad).statistic / (len(good) * len(bad)))
    assert sample.roc_area(scores, failed).draws == pytest.approx(expected)
    assert np.isnan(sample.roc_area(scores, np.zeros(80, bool)).value)


def test_intervals_cover_the_truth_when_a_subjects_faces_are_alike():
    random = np.random.default_rng(3)
    sample = sample_of([f"s{n // 6}" for n in range(13 * 6)], resamples=1000)
    covered = 0
    for _ in range(1000):
        values = np.repeat(random.normal(size=13), 6) + random.normal(0, 0.3, 13 * 6)
        covered += sample.mean(values).sign == 0
    assert 930 <= covered <= 970


def test_an_interval_is_close_to_students():
    values = np.random.default_rng(4).normal(5, 1, 40)
    interval = sample_of([str(n) for n in range(40)], resamples=4000).mean(values).interval
    assert interval == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval(), abs=0.03)


def test_pairing_finds_a_small_steady_difference():
    values = np.random.default_rng(5).gamma(2, size=30)
    sample = sample_of([str(n) for n in range(30)])
    assert (sample.median(values) - sample.median(values + 0.01)).sign == -1
    assert (sample.median(values) - sample.median(values)).sign == 0


def test_few_subjects_give_a_value_and_no_interval():
    estimate = sample_of(list("aabbccdd")).mean(np.arange(1.0, 9))
    assert estimate.value == 4.5
    assert np.isnan(estimate.interval).all()
    assert estimate.sign == 0


def test_two_infinite_medians_tie_and_lose_to_a_finite_one():
    sample = sample_of(list("abcdef"))
    missed, found = sample.median(np.full(6, np.inf)), sample.median(np.ones(6))
    assert (missed - missed).interval == (0, 0)
    assert (missed - found).sign == 1
    assert np.isnan(sample.median(np.full(6, np.nan)).value)
