"""Laying files out over what an agent has left."""

from burnish.core.candidates import Repository
from burnish.core.tree import File, read_tree, replace_tree


def test_replacing_keeps_what_is_right_and_follows_no_link(tmp_path):
    root, outside = tmp_path / "root", tmp_path / "outside"
    mine = {"a": File(b"theirs"), "b": File(b"right")}
    replace_tree(outside, mine)
    old = dict.fromkeys(["same", "changed", "gone/deep/file", "folder", "file/x"], File(b"right"))
    replace_tree(root, old)
    (root / "linked").symlink_to(outside)
    (root / "link").symlink_to(outside / "b")
    (tmp_path / "witness").hardlink_to(root / "same")

    new = dict.fromkeys(["same", "folder/x", "file", "linked/a", "link"], File(b"right"))
    new["changed"] = File(b"other")
    replace_tree(root, new)
    assert (read_tree(root), read_tree(outside)) == (new, mine)
    assert (root / "same").samefile(tmp_path / "witness") and not (root / "gone").exists()


def test_a_repository_that_a_kill_left_half_made_is_made_again(tmp_path):
    (tmp_path / "candidates.git.part" / "objects").mkdir(parents=True)
    Repository(tmp_path / "candidates.git").close()
    assert [path.name for path in tmp_path.iterdir()] == ["candidates.git"]
