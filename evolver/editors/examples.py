from burnish.evolver.editors.base import Editor


class ExamplesEditor(Editor): ...
