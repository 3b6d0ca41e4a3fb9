//! The size of a convex hull.

use zeroize::Zeroizing;

use crate::statistics::{Summary, length};

/// The area and perimeter of a convex hull. A segment's perimeter is twice its length.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hull {
    pub(crate) area: f64,
    pub(crate) perimeter: f64,
}

impl Hull {
    /// Andrew's monotone chain.
    pub(crate) fn of(points: impl Iterator<Item = [f64; 2]>) -> Self {
        let mut sorted = Zeroizing::new(points.collect::<Vec<_>>());
        sorted.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        let Some(&origin) = sorted.first() else {
            return Self::default();
        };
        let lower = chain(sorted.iter());
        let upper = chain(sorted.iter().rev());
        let edges = || lower.windows(2).chain(upper.windows(2));
        Self {
            area: edges()
                .map(|edge| turn(origin, edge[0], edge[1]))
                .total()
                .abs()
                / 2.0,
            perimeter: edges()
                .map(|e| length(e[1][0] - e[0][0], e[1][1] - e[0][1]))
                .total(),
        }
    }
}

/// The side of the hull along which sorted points only turn left.
fn chain<'a>(points: impl ExactSizeIterator<Item = &'a [f64; 2]>) -> Zeroizing<Vec<[f64; 2]>> {
    let mut side = Zeroizing::new(Vec::with_capacity(points.len()));
    for &point in points {
        while matches!(side[..], [.., a, b] if turn(a, b, point) <= 0.0) {
            side.pop();
        }
        side.push(point);
    }
    side
}

/// Twice the signed area of the triangle `abc`.
fn turn(a: [f64; 2], b: [f64; 2], c: [f64; 2]) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}
