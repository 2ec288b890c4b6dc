"""From a query to papers, and from a paper to its sentences."""
