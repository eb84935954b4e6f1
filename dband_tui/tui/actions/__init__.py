"""What the keys do. An action changes the workspace, or returns a question, a task or a page."""
