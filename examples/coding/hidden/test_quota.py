import unittest

from quota import Quota


class Tests(unittest.TestCase):
    def test_window(self):
        quota = Quota(2, 10)
        allowed = [quota.spend("a", now) for now in (0, 5, 9, 10, 14, 15)]
        self.assertEqual(allowed, [True, True, False, True, False, True])

    def test_costs(self):
        quota = Quota(5, 10)
        self.assertEqual(
            [quota.spend("a", 0, cost) for cost in (6, 3, 3, 2)], [False, True, False, True]
        )
        self.assertTrue(quota.spend("b", 0, 5))
        self.assertRaises(ValueError, quota.spend, "a", 0, 0)

    def test_clock_going_back(self):
        quota = Quota(1, 10)
        self.assertFalse(quota.spend("b", 50, 2))
        self.assertEqual([quota.spend("a", now) for now in (0, 59, 60)], [True, False, True])
