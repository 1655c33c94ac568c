"""What the workflow asks for: file names, jobs and their cost."""
