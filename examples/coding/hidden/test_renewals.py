import unittest
from datetime import date

from renewals import renewal_dates


class Tests(unittest.TestCase):
    def test_short_months(self):
        self.assertEqual(
            renewal_dates(date(2024, 1, 30), 2), [date(2024, 2, 29), date(2024, 3, 30)]
        )

    def test_month_ends(self):
        self.assertEqual(renewal_dates(date(2025, 2, 28), 1), [date(2025, 3, 31)])
        self.assertEqual(renewal_dates(date(2024, 2, 28), 1), [date(2024, 3, 28)])

    def test_years(self):
        self.assertEqual(
            renewal_dates(date(2025, 9, 5), 2, 3), [date(2025, 12, 5), date(2026, 3, 5)]
        )

    def test_counts(self):
        self.assertEqual(renewal_dates(date(2025, 1, 1), 0), [])
        self.assertRaises(ValueError, renewal_dates, date(2025, 1, 1), -1)
        self.assertRaises(ValueError, renewal_dates, date(2025, 1, 1), 1, 0)
