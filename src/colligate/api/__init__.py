"""The functions that `import colligate` offers."""
