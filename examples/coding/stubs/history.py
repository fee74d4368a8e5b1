class History:
    def __init__(self, state, limit=10):
        self.current = state
        self.limit = limit
        self.past = []
        self.future = []

    def record(self, state):
        self.past = [*self.past, self.current][: self.limit]
        self.current = state

    def undo(self):
        self.future.append(self.current)
        self.current = self.past.pop()
        return self.current

    def redo(self):
        self.current = self.future.pop(0)
        return self.current
