"""An image's skeleton as a graph: nodes where lines end or meet, and pixel paths between them."""

from dataclasses import dataclass

import numpy as np
from skimage.morphology import skeletonize

from inducta.characters.model.splines import resample
from inducta.errors import InputError

MOST_EDGES = 200  # Omniglot's most tangled drawing has under half as many
_SAME_JUNCTION = 5  # pixels: thinning splits a crossing into junctions this close
_SPUR = 2  # pixels: a branch no longer than this is only a bump in the ink


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Edge e can be walked both ways, as the moves 2e and 2e + 1. A dot is an edge of one point.

    `paths[move]` holds its points, about a pixel apart, and `origins[move]` the node that it leaves.
    """

    paths: list[np.ndarray]
    origins: np.ndarray


def skeleton_of(ink: np.ndarray) -> Skeleton:
    """Thin an image, prune its spurs, and merge the junctions that belong to one crossing."""
    if not ink.any():
        raise InputError("The image is blank: there is no character to parse.")
    padded = np.pad(ink, 1)
    padded[1:-1, 1:-1] |= padded[:-2, 1:-1] & padded[2:, 1:-1] & padded[1:-1, :-2] & padded[1:-1, 2:]
    width = padded.shape[1]
    links = _links(np.flatnonzero(skeletonize(padded)).tolist(), width)
    chains = _chains(links)
    if spurs := [
        chain if len(links[chain[0]]) == 1 else chain[::-1]
        for chain in chains
        if len(chain) <= _SPUR + 1 and min(ends := [len(links[chain[i]]) for i in (0, -1)]) == 1 < max(ends)
    ]:
        for spur in spurs:
            links[spur[-1]].remove(spur[-2])
            for pixel in spur[:-1]:
                del links[pixel]
        chains = _chains(links)
    if len(chains) > MOST_EDGES:
        raise InputError(f"The image has {len(chains)} separate lines, far too many for one character.")

    junctions = {pixel: {pixel} for pixel, others in links.items() if len(others) > 2}
    edges = []
    for chain in chains:
        if len(chain) <= _SAME_JUNCTION + 1 and chain[0] in junctions and chain[-1] in junctions:
            merged = junctions[chain[0]] | junctions[chain[-1]]
            junctions |= dict.fromkeys(merged, merged)
        else:
            edges.append(chain)
    reached = {pixel for chain in edges for end in (chain[0], chain[-1]) for pixel in junctions.get(end, ())}
    edges += [[pixel] for pixel, group in junctions.items() if pixel == min(group) and pixel not in reached]

    def place(pixels: list[int]) -> np.ndarray:
        return np.array(np.divmod(pixels, width))[::-1].T - 1.0

    paths, origins = [], []
    for chain in edges:
        points = place(chain)
        points[1:-1] = (points[:-2] + 2 * points[1:-1] + points[2:]) / 4
        for _ in range(2):
            group = junctions.get(chain[0], {chain[0]})
            origins.append(min(group))
            if chain[0] in junctions:  # the skeleton bends towards a junction, so cut straight to its middle
                trimmed = min(3, (len(points) + 1) // 3)
                points = np.concatenate([place(list(group)).mean(axis=0, keepdims=True), points[trimmed:]])
            points, chain = points[::-1], chain[::-1]
        even = resample(points)
        paths += [even, even[::-1]]
    return Skeleton(paths, np.unique(origins, return_inverse=True)[1])


def _links(pixels: list[int], width: int) -> dict[int, list[int]]:
    """Each pixel's neighbours. A diagonal counts only where there is no way round its corner."""
    inked = set(pixels)
    corners = [(across, down) for across in (-1, 1) for down in (-width, width)]
    links = {}
    for pixel in pixels:
        links[pixel] = [pixel + step for step in (-1, 1, -width, width) if pixel + step in inked]
        for across, down in corners:
            diagonal = pixel + across + down
            if diagonal in inked and pixel + across not in inked and pixel + down not in inked:
                links[pixel].append(diagonal)
    return links


def _chains(links: dict[int, list[int]]) -> list[list[int]]:
    """The runs of pixels between nodes. A ring that has no node gets one at its top."""
    chains = [[pixel] for pixel, others in links.items() if not others]
    walked, passed = set(), set()
    for start in sorted(links, key=lambda pixel: len(links[pixel]) == 2):
        if start in passed:
            continue
        for second in links[start]:
            if (start, second) in walked:
                continue
            chain = [start, second]
            while chain[-1] != start and len(others := links[chain[-1]]) == 2:
                chain.append(others[others[0] == chain[-2]])
            walked.add((chain[-1], chain[-2]))
            passed.update(chain[1:-1])
            chains.append(chain)
    return chains
