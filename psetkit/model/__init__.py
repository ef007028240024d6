"""The data that every layer shares: notebooks, editions, limits and results."""
