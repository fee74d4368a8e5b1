"""Serving the policy for rollouts, in this process or on vLLM."""
