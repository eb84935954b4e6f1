import pandas as pd
import pytest
from distributed import LocalCluster
from sklearn.linear_model import Ridge

import dband_tui


@pytest.mark.parametrize(
    ("table", "linear", "gpr", "gbr"),
    [
        ("paper-impurity", 0.26, 0.21, (0.17, 0.23, 0.38)),
        ("paper-overlayer", 0.34, 0.35, (0.19, 0.27, 0.41)),
    ],
)
def test_the_papers_errors_are_reached(table, linear, gpr, gbr):
    errors = dband_tui.evaluate(table, model="ols,pls,gpr", test_fraction=0.25).test_rmse
    assert errors[:2].tolist() == pytest.approx([linear, linear], abs=0.02)
    assert errors[2] <= gpr + 0.02
    boosted = dband_tui.evaluate(table)
    assert boosted.test_fraction.tolist() == [0.25, 0.5, 0.75]
    assert set(boosted.repeats) == {100}
    assert (boosted.test_rmse <= list(gbr)).all()


def test_serial_parallel_and_dask_runs_give_equal_numbers():
    def run(**options):
        return dband_tui.evaluate("overlayer", model="all", repeats=2, **options)

    serial = run(jobs=1)
    pd.testing.assert_frame_equal(serial, run(jobs=2), check_exact=True)
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        pd.testing.assert_frame_equal(
            serial, run(scheduler=cluster.scheduler_address), check_exact=True
        )
    assert not serial.equals(run(jobs=1, seed=1))


def test_a_users_regressor_runs_in_parallel_too():
    class Local(Ridge):
        pass

    runs = [dband_tui.evaluate("impurity", model=Local(), repeats=2, jobs=jobs) for jobs in (1, 2)]
    pd.testing.assert_frame_equal(*runs)


def test_each_metal_is_held_out_once(grid):
    for split, metals in (("host", 5), ("guest", 11)):
        assert dband_tui.evaluate(grid[:5], model="ols", split=split).repeats.tolist() == [metals]
