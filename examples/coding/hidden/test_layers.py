import unittest

from layers import overlay


class Tests(unittest.TestCase):
    def test_merging(self):
        self.assertEqual(overlay({"a": {"b": 1, "c": 2}}, {"a": {"b": 0}}), {"a": {"b": 0, "c": 2}})
        self.assertEqual(overlay({"a": 1, "b": None}, {"a": None, "c": None}), {"b": None})
        self.assertEqual(overlay({"a": 1}, {"a": {"b": None, "c+": [1]}}), {"a": {"c": [1]}})

    def test_appending(self):
        self.assertEqual(
            overlay({"a": [1], "b": [1]}, {"a+": [2], "b": [2]}), {"a": [1, 2], "b": [2]}
        )
        self.assertRaises(TypeError, overlay, {"a": "x"}, {"a+": ["y"]})
        self.assertRaises(TypeError, overlay, {"a": []}, {"a+": "y"})

    def test_nothing_shared(self):
        base, patch = {"a": [[]]}, {"a+": [[]], "b": [[]]}
        result = overlay(base, patch)
        for inner in result["a"] + result["b"]:
            inner.append(1)
        self.assertEqual((base, patch), ({"a": [[]]}, {"a+": [[]], "b": [[]]}))
