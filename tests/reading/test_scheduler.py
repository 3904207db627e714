from inspector.live.scheduler import Priority, Scheduler, Task
from inspector.system.clock import Clock


class SteppedClock(Clock):
    seconds = 100.0

    def monotonic(self):
        return self.seconds

    def sleep(self, seconds, wake=None):
        self.seconds += seconds


class Work:
    def __init__(self):
        self.clock, self.log = SteppedClock(), []
        self.scheduler = Scheduler(self.clock)

    def task(self, name, priority=Priority.BACKLOG, slices=1, seconds=0.01):
        def work(time_is_up):
            self.log.append(name)
            self.clock.sleep(seconds)
            return self.log.count(name) % slices == 0

        return Task(work, priority)

    def finish(self):
        for _ in range(20):
            self.scheduler.run()
        return "".join(self.log)


def test_a_long_task_delays_nothing_by_more_than_a_slice():
    work = Work()
    for task in (work.task("L", slices=3), work.task("s"), work.task("u", Priority.URGENT)):
        work.scheduler.ask(task)
    assert work.finish() == "uLsLL"


def test_endless_urgent_work_starves_nothing():
    work = Work()
    work.scheduler.ask(work.task("u", Priority.URGENT, slices=999))
    work.scheduler.ask(work.task("b"))
    assert work.finish().startswith("ubu")


def test_the_highest_rank_goes_first_and_asking_twice_runs_once():
    work = Work()
    for name, rank in (("a", 0), ("b", 1), ("c", 2)):
        work.scheduler.ask(task := work.task(name), rank=rank)
        work.scheduler.ask(task)
    assert work.finish() == "cba"


def test_a_costly_task_rests_in_proportion_and_waiting_ends_when_it_is_due():
    work = Work()
    work.scheduler.ask(task := work.task("a", seconds=2))
    work.finish()
    work.scheduler.ask(task, rest=4)
    assert work.finish() == "a"
    work.scheduler.wait()
    assert (work.clock.seconds, work.finish()) == (110, "aa")
