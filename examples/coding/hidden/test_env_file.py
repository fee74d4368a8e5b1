import unittest

from env_file import parse_env


class Tests(unittest.TestCase):
    def test_lines(self):
        self.assertEqual(parse_env("A=1\n\n  # note\nexport B = x=y \nA=2"), {"A": "2", "B": "x=y"})
        self.assertEqual(parse_env("exported="), {"exported": ""})

    def test_comments(self):
        self.assertEqual(parse_env("A=x#y # z\nB= # none"), {"A": "x#y", "B": ""})

    def test_quotes(self):
        self.assertEqual(parse_env("A=' x # y '\nB='"), {"A": " x # y ", "B": "'"})
        self.assertEqual(parse_env('A=""x""'), {"A": '"x"'})

    def test_bad_lines(self):
        for line in ["A", "1A=x", "=x", "A B=x", "é=x"]:
            with self.subTest(line), self.assertRaisesRegex(ValueError, "line 3"):
                parse_env(f"# note\n\n{line}")
