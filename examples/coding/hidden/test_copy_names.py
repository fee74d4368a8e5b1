import unittest

from copy_names import free_name


class Tests(unittest.TestCase):
    def test_free(self):
        self.assertEqual(free_name("a (4).txt", ["a.txt"]), "a (4).txt")

    def test_numbering(self):
        self.assertEqual(free_name("A.txt", ["a.TXT", "a (2).txt", "a (4).txt"]), "A (3).txt")
        self.assertEqual(free_name("a (9).txt", ["a (9).txt"]), "a (10).txt")
        self.assertEqual(free_name("a (1) b", ["a (1) b"]), "a (1) b (2)")

    def test_extensions(self):
        self.assertEqual(free_name(".env", [".env"]), ".env (2)")
        self.assertEqual(free_name("v1.2.zip", ["v1.2.zip"]), "v1.2 (2).zip")
        self.assertEqual(free_name("a.TAR.gz", ["a.tar.gz"]), "a (2).TAR.gz")
