"""A sweep among other libraries."""

import copy
import pickle

import pandas

import mexer


def test_a_sweep_can_be_pickled_and_copied():
    sweep = mexer.load("wythoff").tabulate(a=range(4), b=range(3), grundy=True, best=True)
    for twin in pickle.loads(pickle.dumps(sweep)), copy.copy(sweep), copy.deepcopy(sweep):
        assert list(twin) == list(sweep)
        assert twin.to_numpy().tolist() == sweep.to_numpy().tolist()
    assert pickle.loads(pickle.dumps(sweep[5])) == sweep[5]


def test_pandas_takes_a_sweep_as_it_is():
    sweep = mexer.load("wythoff").tabulate(a=range(4), b=range(3), grundy=True)
    frame = sweep.to_pandas()
    assert list(frame.select_dtypes("int64")) == ["a", "b", "grundy"]
    assert pandas.DataFrame(sweep).to_dict() == frame.to_dict()
