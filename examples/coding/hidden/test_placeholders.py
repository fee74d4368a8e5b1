import unittest

from placeholders import fill


class Tests(unittest.TestCase):
    def test_values(self):
        self.assertEqual(fill("{a} {b.c}", {"a": "{b}", "b": {"c": 2}}), "{b} 2")

    def test_fallbacks(self):
        self.assertEqual(fill("{a|x} {b|y} {b.c|z}{d|}", {"a": None, "b": 0}), "x 0 z")
        with self.assertRaises(KeyError) as caught:
            fill("{a.b}", {"a": {}})
        self.assertEqual(caught.exception.args, ("a.b",))

    def test_braces(self):
        self.assertEqual(fill("{{a}} {{{a}}}", {"a": 1}), "{a} {1}")
        self.assertRaises(ValueError, fill, "{a", {"a": 1})
        self.assertRaises(ValueError, fill, "a}", {})
