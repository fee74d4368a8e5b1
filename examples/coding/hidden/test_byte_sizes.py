import unittest

from byte_sizes import format_size


class Tests(unittest.TestCase):
    def test_units(self):
        self.assertEqual(format_size(0), "0 B")
        self.assertEqual(format_size(1023), "1023 B")
        self.assertEqual(format_size(10240), "10 KiB")
        self.assertEqual(format_size(2**61), "2097152 TiB")

    def test_rounding(self):
        self.assertEqual(format_size(1280), "1.3 KiB")
        self.assertEqual(format_size(-1280), "-1.3 KiB")
        self.assertEqual(format_size(2**20 - 1), "1 MiB")
        self.assertEqual(format_size(2**20 - 103), "1023.9 KiB")
