import unittest

from history import History


class Tests(unittest.TestCase):
    def test_steps(self):
        history = History(0, limit=2)
        for state in (1, 2, 3):
            history.record(state)
        self.assertEqual([history.undo() for _ in range(3)], [2, 1, 1])
        self.assertEqual([history.redo() for _ in range(3)], [2, 3, 3])
        self.assertEqual(history.undo(), 2)
        history.record(2)
        self.assertEqual((history.redo(), history.undo()), (3, 2))
        history.record(9)
        self.assertEqual((history.redo(), history.current), (9, 9))

    def test_no_undo(self):
        history = History(0, limit=0)
        history.record(1)
        self.assertEqual(history.undo(), 1)

    def test_copies(self):
        state = [[]]
        history = History(state)
        state[0].append(1)
        history.record(state)
        state[0].append(2)
        self.assertEqual((history.undo(), history.redo()), ([[]], [[1]]))
