"""Batches that are read side by side."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from ragtriage.judges.local.cores import side_by_side


@pytest.fixture
def cores(request):
    before = torch.get_num_threads()
    torch.set_num_threads(request.param)
    yield request.param
    torch.set_num_threads(before)


@pytest.mark.parametrize(
    ("cores", "device", "at_once"),
    [(2, "cpu", 2), (3, "cpu", 1), (8, "cpu", 4), (8, "cuda", 1)],
    indirect=["cores"],
)
def test_the_batches_that_are_read_at_once_use_every_core_and_no_more(cores, device, at_once):
    all_have_begun = threading.Barrier(at_once, timeout=60)

    def read(batch):
        all_have_begun.wait()
        return batch, torch.get_num_threads()

    found = [result for result, _ in side_by_side(read, range(8), device)]
    assert found == [(batch, cores // at_once) for batch in range(8)]


@pytest.mark.parametrize("cores", [4], indirect=True)
def test_a_failure_is_raised_and_the_program_keeps_its_threads(cores):
    with pytest.raises(ZeroDivisionError):
        list(side_by_side(lambda batch: 1 / batch, [1, 0, 2], "cpu"))
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(torch.get_num_threads).result() == torch.get_num_threads() == cores
