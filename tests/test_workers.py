import asyncio
import time

from feedscrape.running.worker import JobError
from feedscrape.running.workers import Workers


def with_workers(work):
    async def run():
        workers = Workers()
        try:
            return await work(workers)
        finally:
            workers.close()

    return asyncio.run(run())


def test_each_of_many_calls_gets_its_own_outcome():
    async def work(workers):
        calls = (workers.call(10, divmod, 1000, number) for number in range(200))
        return await asyncio.gather(*calls, return_exceptions=True)

    failure, *others = with_workers(work)
    assert isinstance(failure, JobError)
    assert others == [divmod(1000, number) for number in range(1, 200)]


def test_an_outcome_does_not_wait_for_the_slow_jobs_behind_it():
    async def work(workers):
        quick = asyncio.create_task(workers.call(10, abs, -3))
        slow = [asyncio.create_task(workers.call(600, time.sleep, 500)) for _ in range(60)]
        return await asyncio.wait_for(quick, 100), any(task.done() for task in slow)

    assert with_workers(work) == (3, False)
