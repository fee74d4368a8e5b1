import unittest
from datetime import date

from workdays import add_workdays


class Tests(unittest.TestCase):
    def test_both_ways(self):
        self.assertEqual(add_workdays(date(2025, 5, 2), 1), date(2025, 5, 5))
        self.assertEqual(add_workdays(date(2025, 5, 3), 1), date(2025, 5, 5))
        self.assertEqual(add_workdays(date(2025, 5, 4), -6), date(2025, 4, 25))

    def test_zero(self):
        self.assertEqual(add_workdays(date(2025, 5, 2), 0), date(2025, 5, 2))
        self.assertEqual(add_workdays(date(2025, 5, 3), 0), date(2025, 5, 5))

    def test_days_off(self):
        holidays = (date(2025, 5, day) for day in (6, 5))
        self.assertEqual(add_workdays(date(2025, 5, 2), 1, holidays), date(2025, 5, 7))
        self.assertEqual(add_workdays(date(2025, 5, 1), 1, weekend=(4, 5)), date(2025, 5, 4))
        self.assertRaises(ValueError, add_workdays, date(2025, 5, 1), 1, weekend=range(7))
