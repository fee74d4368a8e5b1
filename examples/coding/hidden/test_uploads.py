import unittest

from uploads import batches


class Tests(unittest.TestCase):
    def test_limits(self):
        self.assertEqual(list(batches(["ab", "cd", "e"], 5, 9)), [["ab", "cd"], ["e"]])
        self.assertEqual(list(batches(["é", "é"], 4, 9)), [["é"], ["é"]])
        self.assertEqual(list(batches(["", "", ""], 1, 9)), [["", ""], [""]])
        self.assertEqual(list(batches([], 1, 1)), [])

    def test_oversized(self):
        self.assertEqual(list(batches(["long", "a", "long"], 3, 9)), [["long"], ["a"], ["long"]])

    def test_lazy(self):
        texts = iter(["a"] * 1000)
        self.assertEqual(next(batches(texts, 99, 2)), ["a", "a"])
        self.assertGreater(len(list(texts)), 900)

    def test_refusals(self):
        self.assertRaises(ValueError, batches, [], 0, 1)
        self.assertRaises(ValueError, batches, [], 1, 0)
