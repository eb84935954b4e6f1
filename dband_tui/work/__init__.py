"""Long work: its progress, its cancellation, and the cores that it runs on."""
