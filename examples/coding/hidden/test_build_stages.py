import unittest

from build_stages import stages


class Tests(unittest.TestCase):
    def test_order(self):
        self.assertEqual(
            stages({"d": ["c", "b", "b"], "c": ["b"], "a": []}), [["a", "b"], ["c"], ["d"]]
        )
        self.assertEqual(stages({}), [])

    def test_done(self):
        self.assertEqual(stages({"a": ["b"], "b": ["a", "c"]}, done=["b"]), [["a", "c"]])

    def test_cycles(self):
        self.assertRaises(ValueError, stages, {"a": ["a"]})
        self.assertRaises(ValueError, stages, {"a": ["b"], "b": ["a"], "c": []})

    def test_long_chain(self):
        self.assertEqual(len(stages({str(n): [str(n + 1)] for n in range(1499)})), 1500)
