"""The lists in pyproject.toml that must be kept in step by hand."""

from tests.support.machine import CHECKOUT, PYPROJECT


def test_the_listed_packages_are_the_folders_with_an_init():
    setuptools = PYPROJECT["tool"]["setuptools"]
    roots = {"burnish": "burnish", **setuptools["package-dir"]}
    found = {
        ".".join([package, *file.parent.relative_to(CHECKOUT / folder).parts])
        for package, folder in roots.items()
        for file in (CHECKOUT / folder).rglob("__init__.py")
    }
    assert sorted(setuptools["packages"]) == sorted(found)


def test_the_dev_group_has_the_dev_extras_tools():
    extras = PYPROJECT["project"]["optional-dependencies"]
    tools = [name for name in extras["dev"] if not name.startswith(("burnish[", "transformers["))]
    assert sorted(PYPROJECT["dependency-groups"]["dev"]) == sorted([*tools, *extras["parquet"]])
