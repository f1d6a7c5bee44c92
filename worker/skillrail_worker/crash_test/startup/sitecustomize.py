"""Python imports this at its start, in each process that a skill under test starts."""

from skillrail_worker.crash_test.confine import stop_calls

stop_calls()
