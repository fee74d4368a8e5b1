"""Search strategies. Each is a plain async function over a `Search`."""

from burnish.evolver.strategies.evoskill import evoskill

STRATEGIES = {"evoskill": evoskill}
