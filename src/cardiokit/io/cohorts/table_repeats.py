"""Finding one patient's repeat visits in a table that has no column for the patient.

Rows that match in some columns are repeats if they also match in the others, much better than
rows that nearly match do. Correlated measurements alone do not give that step.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial import KDTree

from cardiokit.core.arrays import Bools, Floats, Ints
from cardiokit.io.cohorts.likeness import Gain, Witnesses, gain, group_pairs, thinned

_FEWEST_ROWS, _MOST_ROWS, _MOST_QUERIES = 40, 20_000, 1_000
_FEWEST_PAIRS = 15
_SIGNIFICANT_Z = 6.0
#: Columns that may be fixed facts about a person are sought among this many.
_MOST_FACTS, _MOST_MEASURES = 10, 16
#: The least gain in likeness: in some column for rows with the same facts, and in the median
#: column for rows that lie close.
_FACTS_GAIN, _CLOSE_GAIN = 0.4, 0.35
#: That much suffices in the median column if the closest rows share their label as clearly.
_SOME_GAIN = 0.1
#: A column that repeats exactly in this share more of the pairs may follow from the facts.
_FOLLOWS = 0.3
#: A column is derived if earlier ones leave under this share of its variance.
_UNEXPLAINED = 0.15
_MANY_VALUES, _COLUMN_FOLDS = 10, 4
#: The closest rows are judged apart, since only some patients may have come back.
_CLOSEST_SHARES = (1.0, 0.5, 0.25, 0.1)
#: Rows are linked up to this many times the distance of the closest pairs.
_REACH = 3.5
#: No group may pass this share of the rows, or the folds would be uneven.
_LARGEST_GROUP = 0.1


def repeat_visits(witnesses: Witnesses, label: str) -> Ints:
    """Link the rows that are too alike to be different people.

    Parameters
    ----------
    witnesses : the features and the label of rows that are all distinct
    label : the name of the label, which may show that there are repeats but never links two rows

    Returns
    -------
    Pairs of rows, as (n_pairs, 2); none in a table of strangers.
    """
    links = np.empty((0, 2), dtype=int)
    is_feature = np.array([name != label for name in witnesses.names], dtype=bool)
    if len(witnesses.ranks) < _FEWEST_ROWS or is_feature.sum() < 2:
        return links
    codes = np.column_stack(
        [pd.factorize(column, sort=True)[0] + 1 for column in witnesses.ranks.T]
    )
    top = witnesses._replace(ranks=witnesses.ranks[:_MOST_ROWS])
    if facts := _fixed_facts(top, codes[:_MOST_ROWS], is_feature):
        same = links_within(_joint(codes, facts))
        links = same if _is_even(same, len(codes)) else links
    apart = np.unique(linked_groups(links, len(codes)))
    rest = witnesses._replace(ranks=witnesses.ranks[apart])
    top = rest._replace(ranks=rest.ranks[:_MOST_ROWS])
    measures = _underived(top, np.flatnonzero(is_feature)[:_MOST_MEASURES])
    close = _close_pairs(top, measures, codes.max(axis=0) > _MANY_VALUES, ~is_feature)
    return (
        links if close is None else np.vstack([links, apart[_close_links(rest, measures, close)]])
    )


def links_within(codes: Ints) -> Ints:
    """Pairs that join each row to the first with the same one of the `codes`, unless it is -1."""
    _, first, group = np.unique(codes, return_index=True, return_inverse=True)
    pairs = np.column_stack([first[group], np.arange(len(codes))])
    return pairs[(pairs[:, 0] != pairs[:, 1]) & (codes >= 0)]


def linked_groups(links: Ints, n_rows: int) -> Ints:
    """For each of `n_rows`, the first row that a chain of `links` joins it to."""
    graph = coo_array((np.ones(len(links), bool), links.T), shape=(n_rows, n_rows))
    group = connected_components(graph, directed=False)[1]
    return np.unique(group, return_index=True)[1][group]


def _is_even(links: Ints, n_rows: int) -> bool:
    return bool(np.bincount(linked_groups(links, n_rows)).max() <= _LARGEST_GROUP * n_rows)


def _joint(codes: Ints, columns: list[int]) -> Ints:
    """One code for the `columns` together, rising with the first; -1 where most are missing."""
    joint = np.zeros(len(codes), dtype=int)
    for j in columns:
        joint = np.unique(joint * (codes[:, j].max() + 1) + codes[:, j], return_inverse=True)[1]
    return np.where((codes[:, columns] == 0).mean(axis=1) < 0.5, joint, -1)


def _points(witnesses: Witnesses, columns: Ints | list[int]) -> Floats:
    return np.nan_to_num(witnesses.ranks[:, columns], nan=0.5)


def _fixed_facts(witnesses: Witnesses, codes: Ints, is_feature: Bools) -> list[int]:
    """Columns, such as age, sex and height, whose values together name a patient."""
    n_values = codes.max(axis=0)
    usable = np.flatnonzero(is_feature & (n_values < len(codes) - _FEWEST_PAIRS))
    fine = [int(j) for j in usable if n_values[j] > _MANY_VALUES][:_MOST_FACTS]

    def evidence(columns: list[int]) -> float:
        columns = sorted(columns, key=lambda j: n_values[j])
        near, controls = map(witnesses.distances, group_pairs(_joint(codes, columns)))
        return gain(np.delete(near, columns, 1), np.delete(controls, columns, 1)).z

    starts = [[j] for j in fine] + [list(pair) for pair in combinations(fine, 2)]
    scored = sorted(((evidence(start), start) for start in starts), reverse=True)
    for z, facts in scored[:3]:
        while z > _SIGNIFICANT_Z / 2:
            wider = [[*facts, int(j)] for j in usable[: 2 * _MOST_FACTS] if j not in facts]
            best = max(((evidence(each), each) for each in wider), default=(0.0, facts))
            if best[0] <= z:
                break
            z, facts = best
        if z >= _SIGNIFICANT_Z and _names_patients(witnesses, codes, facts, is_feature):
            return facts
    return []


def _names_patients(witnesses: Witnesses, codes: Ints, facts: list[int], is_feature: Bools) -> bool:
    """The test proper. Columns that may be computed from the facts, as BMI is, give no evidence."""
    pairs, controls = group_pairs(_joint(codes, facts))
    tied = [np.mean(codes[each[:, 0]] == codes[each[:, 1]], axis=0) for each in (pairs, controls)]
    facts = sorted({*facts, *np.flatnonzero(is_feature & (tied[0] - tied[1] > _FOLLOWS)).tolist()})
    joint = _joint(codes, facts)
    pairs = group_pairs(joint)[0]
    distinct = np.unique(joint, return_index=True)[1]
    if len(pairs) < _FEWEST_PAIRS or len(distinct) < 2:
        return False
    points = _points(witnesses, facts)
    nearest = distinct[KDTree(points[distinct]).query(points[pairs[:, 0]], k=[2])[1][:, 0]]
    controls = np.column_stack([pairs[:, 0], nearest])
    near, far = (np.delete(witnesses.distances(each), facts, 1) for each in (pairs, controls))
    if not near.shape[1]:
        return False
    best = int(gain(near, far).by_column.argmax())
    alone = gain(near[:, [best]], far[:, [best]])
    return bool(
        alone.by_column[0] >= _FACTS_GAIN and max(alone.z, gain(near, far).z) >= _SIGNIFICANT_Z
    )


def _underived(witnesses: Witnesses, columns: Ints) -> Ints:
    """Without the columns that earlier ones all but determine, as height and weight do BMI."""
    points = _points(witnesses, columns)
    points -= points.mean(axis=0)
    unexplained = np.zeros(len(columns))
    diagonal = np.diag(np.linalg.qr(points, mode="r")) ** 2
    unexplained[: len(diagonal)] = diagonal
    return columns[unexplained > _UNEXPLAINED * (points**2).sum(axis=0)]


def _n_neighbours(n_rows: int) -> int:
    """More than one patient is likely to have visits."""
    return int(np.clip(n_rows // 30, 5, 24))


def _close_pairs(
    witnesses: Witnesses, measures: Ints, is_fine: Bools, is_label: Bools
) -> Ints | None:
    """Rows and their nearest neighbours, if nearness in some columns carries over to the rest."""
    judged = measures[is_fine[measures]]
    if len(judged) < 3 or len(witnesses.ranks) < _FEWEST_ROWS:
        return None
    n_rows = len(witnesses.ranks)
    rows, k = np.arange(0, n_rows, 1 + n_rows // _MOST_QUERIES), _n_neighbours(n_rows)

    def neighbours(columns: Ints, rank: int) -> tuple[Ints, Ints]:
        """Pairs with the nearest and with the `rank`-th nearest row, the most set apart first."""
        points = _points(witnesses, columns)
        apart, found = KDTree(points).query(points[rows], k=[1, 2, rank + 1])
        order = np.argsort(apart[:, 1] / np.maximum(apart[:, 2], 1e-9), kind="stable")
        nearest = np.where(found[:, 1] == rows, found[:, 0], found[:, 1])
        return np.column_stack([rows, nearest])[order], np.column_stack([rows, found[:, 2]])[order]

    held_out = [judged[fold::_COLUMN_FOLDS] for fold in range(min(_COLUMN_FOLDS, len(judged)))]
    found = [
        [
            witnesses.distances(pairs)[:, held]
            for pairs in neighbours(np.setdiff1d(measures, held), k)
        ]
        for held in held_out
    ]
    everything = neighbours(measures, 2 * k)
    labels = [witnesses.distances(pairs)[:, is_label] for pairs in everything]
    for share in _CLOSEST_SHARES:
        if (n := round(share * len(rows))) < 2 * _FEWEST_PAIRS:
            break
        gains: list[Gain] = [gain(near[:n], far[:n]) for near, far in found]
        middle = np.median(np.concatenate([each.by_column for each in gains]))
        z = sum(each.z for each in gains) / np.sqrt(2 * len(gains))  # a pair may count twice
        shared = gain(labels[0][:n], labels[1][:n])
        leaks = shared.z >= _SIGNIFICANT_Z and shared.by_column.min() >= _CLOSE_GAIN
        if (middle >= _CLOSE_GAIN and z >= _SIGNIFICANT_Z) or (leaks and middle >= _SOME_GAIN):
            return thinned(everything[0][: max(n // 2, _FEWEST_PAIRS)])
    return None


def _close_links(witnesses: Witnesses, measures: Ints, close: Ints) -> Ints:
    """Links between rows about as near as the `close` pairs.

    Joining two strangers costs little, and parting one patient's rows leaks, so the reach is long.
    The nearest are linked first, and no group grows past what one patient could have.
    """
    points = _points(witnesses, measures)
    steps = np.abs(points[close[:, 0]] - points[close[:, 1]])
    scales = steps.mean(axis=0) + 0.01  # a column that never changes counts most
    points, n_rows = points / scales, len(points)
    reach, most = _REACH * np.median((steps / scales).sum(axis=1)) + 1, 2 * _n_neighbours(n_rows)
    apart, found = KDTree(points).query(points, k=most, p=1, distance_upper_bound=reach)
    near = np.isfinite(apart)
    lengths = coo_array((apart[near] + 1, (np.nonzero(near)[0], found[near])), (n_rows, n_rows))
    tree = minimum_spanning_tree(lengths).tocoo()
    groups, added = DisjointSet(range(n_rows)), []
    for a, b in np.column_stack(tree.coords)[np.argsort(tree.data, kind="stable")].tolist():
        if groups.subset_size(a) + groups.subset_size(b) <= most and groups.merge(a, b):
            added.append((a, b))
    return np.array(added, dtype=int).reshape(-1, 2)
