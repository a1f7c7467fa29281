"""Reading text into a `Corpus`, and `Tree` with its brackets."""
