import pytest

import stopping

# Sulaiman and Labadin: how many of ten runs took each feature (Tables 2 to 4), and the sets' sizes (Table 1).
PAPER = {
    "well log": ([8, 6, 5, 6, 5, 8, 6, 8, 10, 4, 4, 6], 4, 8),
    "forest fires": ([9, 6, 5, 9, 6, 4, 6, 8, 8, 6, 6, 9], 5, 10),
    "concrete": ([7, 9, 8, 9, 7, 6, 9, 8], 5, 8),
}


def runs_with(counts):
    return [[j for j, count in enumerate(counts) if run < count] for run in range(10)]


@pytest.mark.parametrize(("counts", "fine", "coarse"), PAPER.values(), ids=PAPER)
def test_the_papers_sizes_follow_from_80_and_60_per_cent(counts, fine, coarse):
    runs = runs_with(counts)
    assert stopping.counts(runs) == dict(enumerate(counts))
    assert (len(stopping.consensus(runs, 0.8)), len(stopping.consensus(runs, 0.6))) == (fine, coarse)


def test_the_70_per_cent_of_the_papers_text_gives_other_sizes():
    assert [len(stopping.consensus(runs_with(counts), 0.7)) for counts, *_ in PAPER.values()] == [4, 5, 7]


def test_a_share_that_is_exactly_met_counts_despite_rounding():
    assert stopping.consensus([(4,)] * 7 + [()] * 93, 0.07) == (4,)


def test_a_run_votes_once_and_may_come_from_a_generator():
    assert stopping.consensus(iter([(3, 3, 1), (1, 0)]), 1) == (1,)


@pytest.mark.parametrize(("subsets", "threshold"), [([(0,)], 80), ([(0,)], 0), ([], 0.5)])
def test_senseless_arguments_are_refused(subsets, threshold):
    with pytest.raises(ValueError, match=r"threshold|at least one"):
        stopping.consensus(subsets, threshold)
