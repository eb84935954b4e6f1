from threadpoolctl import threadpool_info, threadpool_limits

from dband_tui.analysis.training import lean


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_overlapping_fits_keep_one_thread_until_the_last_ends():
    with threadpool_limits(2):
        before = blas_threads()
        first, second = lean(), lean()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() == {1}
        second.__exit__(None, None, None)
        assert blas_threads() == before
