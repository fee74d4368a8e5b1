"""Frameworks that make their own attempts and grade them, in processes behind the gateway."""
