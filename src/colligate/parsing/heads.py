"""A dependency tree from each word's probabilities of parents."""

import numpy as np

from colligate.base.arrays import Floats, Ints


def choose_heads(parents: Floats, heights: Floats) -> Ints:
    """The tallest word is the root (-1), and each other takes its likeliest parent (Shen et al., 2020).

    That alone can make cycles. The tallest word of a cycle takes its likeliest taller parent instead.
    """
    ranks = np.argsort(np.argsort(-heights, kind="stable"))
    heads = np.where(ranks == 0, -1, parents.argmax(1)).tolist()
    rooted = {-1}
    for word in range(len(heads)):
        path = [word]
        while path[-1] not in rooted:
            head = heads[path[-1]]
            if head in path:
                tallest = min(path[path.index(head) :], key=ranks.__getitem__)
                heads[tallest] = int(np.where(ranks < ranks[tallest], parents[tallest], -1).argmax())
                del path[path.index(tallest) + 1 :]
            else:
                path.append(head)
        rooted.update(path)
    return np.array(heads)
