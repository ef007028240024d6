"""Judge: pytest over `grader_tests/`, in processes that never run student code.

`pool` is the coordinator's side. `worker` takes jobs, and `grader` does each. `examine` walks a
notebook: `running` runs its cells, `plugin` or `cell_tests` scores each question, and `causes` says
why a point was lost, from the `lineage` of the student's names.
"""
