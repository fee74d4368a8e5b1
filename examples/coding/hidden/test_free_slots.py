import unittest

from free_slots import find_slots


class Tests(unittest.TestCase):
    def test_overlaps(self):
        busy = [("10:00", "10:30"), ("08:00", "11:00"), ("18:00", "19:00")]
        self.assertEqual(find_slots(busy, "09:00", "17:00"), [("11:00", "17:00")])
        self.assertEqual(busy[0], ("10:00", "10:30"))

    def test_minimum(self):
        busy = [("09:30", "09:31")]
        self.assertEqual(find_slots(busy, "09:00", "10:00", 30), [("09:00", "09:30")])
        self.assertEqual(find_slots(busy, "09:30", "09:31", 0), [])

    def test_odd_bookings(self):
        self.assertEqual(find_slots([("12:00", "12:00")], "00:00", "24:00"), [("00:00", "24:00")])
        self.assertRaises(ValueError, find_slots, [("20:00", "19:00")], "09:00", "17:00")
