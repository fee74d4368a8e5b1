"""GRPO: rollouts, rewards and updates."""
