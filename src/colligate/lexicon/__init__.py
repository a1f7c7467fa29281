"""What is known of a word: its id and its induced classes."""
