"""One module for each workflow rule: read, compute, write."""
