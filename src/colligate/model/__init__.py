"""`Model`: running the stages of learning, using the result, saving and loading it."""
