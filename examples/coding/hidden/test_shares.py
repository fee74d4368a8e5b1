import unittest

from shares import split_cents


class Tests(unittest.TestCase):
    def test_remainders(self):
        self.assertEqual(split_cents(100, [1, 1, 1]), [34, 33, 33])
        self.assertEqual(split_cents(10, [0, 4, 2, 1]), [0, 6, 3, 1])
        self.assertEqual(split_cents(10, [1, 2]), [3, 7])

    def test_negative(self):
        self.assertEqual(split_cents(-100, [1, 1, 1]), [-34, -33, -33])

    def test_huge(self):
        self.assertEqual(split_cents(2 * 10**40 + 1, [1, 1]), [10**40 + 1, 10**40])

    def test_refusals(self):
        for weights in [[], [0, 0], [2, -1]]:
            self.assertRaises(ValueError, split_cents, 5, weights)
