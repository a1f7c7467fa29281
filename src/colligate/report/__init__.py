"""The constructicon as a web page, and plots."""
