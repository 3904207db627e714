from inspector.model.driver import NOBODY, Driver, Observation
from inspector.rules.drivers.driver_check import SETTLE, DriverCheck

HOLDER = Driver(present=True, pid=7)


def look(check, now, driver=NOBODY, size=10, unfinished=True, age=60.0):
    sign = Observation(driver, 0.0, "response.json", size)
    return check.believe(sign, sign, unfinished=unfinished, now=now, age=age)


def test_the_gap_of_a_hand_over_is_not_a_death():
    check = DriverCheck()
    assert [look(check, now, driver).present for now, driver in ((0, HOLDER), (1, NOBODY), (1.05, HOLDER))] == [
        True
    ] * 3
    assert look(check, 2).present
    assert look(check, 2.01 + SETTLE) == NOBODY


def test_a_finished_agent_that_locks_once_more_does_not_flicker():
    check = DriverCheck()
    assert look(check, 0, unfinished=False) == NOBODY
    assert look(check, 1, HOLDER, unfinished=False) is None
    assert look(check, 1.107, unfinished=False) == NOBODY


def test_a_file_that_was_just_written_is_not_called_killed_yet():
    assert look(DriverCheck(), 0, age=0.01) is None


def test_a_driver_that_left_during_the_reading_still_counts_for_it():
    before, after = Observation(HOLDER, 0.0, "response.json", 10), Observation(NOBODY, 1.0, "response.json", 99)
    assert DriverCheck().believe(before, after, unfinished=True, now=0, age=0) == HOLDER._replace(writing=True)


def test_growth_under_no_visible_lock_is_in_flight_but_uncertain():
    check = DriverCheck()
    look(check, 0)
    for second in (1, 2, 3):
        believed = look(check, second, size=10 + second)
        assert believed.present
        assert "no driver is visible" in believed.doubt
    afterwards = look(check, 60, size=13)
    assert not afterwards.present
    assert afterwards.doubt
