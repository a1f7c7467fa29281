"""A reader for each kind of file. Each turns a `Source` into `Passage`s."""
