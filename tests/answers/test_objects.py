"""A test works the student's objects through handles."""

import pytest

from psetkit.marking import Handle, Wrong
from psetkit.marking.verdict import Halted, Unanswered

STACK = """
class Stack(list):
    limit = 3
    def push(self, item, times=1):
        self += [item] * times
        return self
    def unwritten(self):
        raise NotImplementedError
def depth(stack): return len(stack)
def forever():
    while True: yield 0
"""


def test_an_object_stays_with_the_student(notebook):
    student = notebook(STACK).student
    stack = student.make("Stack", [1])
    assert isinstance(stack.push(2, times=2), Handle)
    assert (list(stack), len(stack), stack[-1], student.call("depth", stack)) == (
        [1, 2, 2],
        3,
        2,
        3,
    )
    stack.limit = 9
    assert (stack.limit, student.value("Stack.limit")) == (9, 3)
    assert student.is_a(stack, "Stack") and student.is_a(stack, "collections.abc.Sized")
    assert not student.is_a(stack, "collections.deque") and not hasattr(stack, "peek")


@pytest.mark.parametrize(
    ("use", "failure", "says"),
    [
        (lambda s: s.make("Stack").peek, Wrong, "Reading `Stack.peek` raised AttributeError"),
        (
            lambda s: s.make("Stack").push(1, times="x"),
            Wrong,
            r"`Stack.push\(1, times='x'\)` raised",
        ),
        (lambda s: s.make("Stack").unwritten(), Unanswered, "`Stack.unwritten` is not answered"),
        (lambda s: s.value("model.coef_"), Unanswered, "`model.coef_` is not answered"),
        (lambda s: list(s.call("forever")), Wrong, "more than 10,000 items"),
        (lambda s: list(s.handle("depth")), Wrong, "not iterable"),
        (
            lambda s: s.as_array(s.call("forever"), (2,), "It"),
            Wrong,
            "type generator, not an array",
        ),
        (lambda s: s.call("depth", len), TypeError, "student.make"),
    ],
)
def test_a_failure_names_what_was_done(notebook, use, failure, says):
    with pytest.raises(failure, match=says):
        use(notebook(STACK).student)


def test_a_handle_ends_with_its_process(notebook):
    work = notebook(STACK)
    stack = work.student.make("Stack")
    work.generation += 1
    with pytest.raises(Halted, match="was lost"):
        stack.push(1)


def test_an_object_that_equals_everything_equals_nothing(notebook):
    work = notebook("x = type('Anything', (), {'__eq__': lambda *_: True, 'shape': 'x'})()")
    assert work.student.value("x") != 3
    assert work.credit(lambda s: s.check_number("x", 3)) == 0


@pytest.mark.parametrize(("body", "credit"), [("-len(stack)", 1), ("len(stack) + 30", 0)])
def test_an_answer_that_was_checked_with_a_handle_is_still_vetted_later(notebook, body, credit):
    work = notebook(f"{STACK}\nsize = lambda stack: {body}\nx = size('abcde')")
    cases = [(work.student.make("Stack", [1, 2, 3]),)]
    assert work.credit(lambda s: s.check_function("size", len, cases)) == 0
    work.next_cell()

    def check(student):
        student.check_number("x", 5, follows=lambda: student.result("size", "abcde"))

    assert work.credit(check) == credit
