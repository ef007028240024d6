"""Judge: pytest over `grader_tests/`, in processes that never run student code.

`pool` is the coordinator's side. `worker` takes jobs, `examine` walks a notebook, and `plugin`
runs the hidden tests at each check cell.
"""
