import unittest

from text_columns import align


class Tests(unittest.TestCase):
    def test_numbers(self):
        self.assertEqual(
            align([["n", "name"], [100, "a"], [2.5, "b"]]), "  n  name\n100  a\n2.5  b"
        )

    def test_gaps(self):
        self.assertEqual(align([["a", "num"], ["x"], [None, 0]]), "a  num\nx\n     0")
        self.assertEqual(align([["a"], ["b", "c"]]), "a\nb  c")
        self.assertEqual(align([]), "")

    def test_not_numbers(self):
        self.assertEqual(align([["x"], [True], [1]]), "x\nTrue\n1")
        self.assertEqual(align([["num"], ["7"], [1]]), "num\n7\n1")
