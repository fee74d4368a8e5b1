import unittest

from page_ranges import parse_pages


class Tests(unittest.TestCase):
    def test_ranges(self):
        self.assertEqual(parse_pages("7, 1 - 3", 9), [7, 1, 2, 3])
        self.assertEqual(parse_pages("-2,8-", 9), [1, 2, 8, 9])
        self.assertEqual(parse_pages("4,5-3", 9), [4, 5, 3])

    def test_blank(self):
        self.assertEqual(parse_pages(" ", 3), [1, 2, 3])

    def test_refusals(self):
        for text in ["1,,2", "1,", "-", "0", "0-2", "13", "13-", "2-13", "1-2-3", "1 2", "+1"]:
            with self.subTest(text):
                self.assertRaises(ValueError, parse_pages, text, 12)
