import unittest

from durations import parse_duration


class Tests(unittest.TestCase):
    def test_parts(self):
        self.assertEqual(parse_duration("1w2d3h4m5s"), 788645)
        self.assertEqual(parse_duration(" 1H  90m "), 9000)
        self.assertEqual(parse_duration("0s"), 0)

    def test_minus(self):
        self.assertEqual(parse_duration("-1m 30s"), -90)

    def test_refusals(self):
        for text in ["", " ", "-", "10", "1 h", "1.5h", "5m1h", "1m1m", "1h-5m", "--1s", "1hx"]:
            with self.subTest(text):
                self.assertRaises(ValueError, parse_duration, text)
