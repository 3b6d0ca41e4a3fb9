//! Summaries of signals that change smoothly with them: no counts, extremes or hard bins.

use std::array::from_fn;
use std::f64::consts::{FRAC_PI_4, PI};

use zeroize::Zeroizing;

use super::signals::{Progress, Signal};
use crate::statistics::{Summary, ratio};

/// Added under a square root, whose slope at 0 would magnify a nearly empty bin's noise.
const SHARE_FLOOR: f64 = 0.005;
const TURN_FLOOR: f64 = 0.05;
/// The number of equal parts in [`headings_by_shape`].
const PARTS: usize = 128;

/// Coefficient k is `Σ share · value · cos(π k at)`.
pub(super) fn cosines(
    signals: &[Signal],
    progress: fn(&Signal) -> Progress,
    value: fn(&Signal) -> f64,
) -> [f64; 9] {
    from_fn(|k| {
        let terms = signals.iter().map(|signal| {
            let Progress { share, at } = progress(signal);
            share * value(signal) * libm::cos(PI * k as f64 * at)
        });
        terms.total()
    })
}

/// Triangular windows with peaks spread evenly from 0 to 1. They sum to 1 for any `at`.
pub(super) fn windows<const N: usize>(at: f64) -> [f64; N] {
    let scaled = at.clamp(0.0, 1.0) * (N - 1) as f64;
    from_fn(|peak| (1.0 - (scaled - peak as f64).abs()).max(0.0))
}

/// Triangular windows around the circle, with peaks every 45° from +x towards +y.
pub(super) fn octants(signal: &Signal) -> [f64; 8] {
    from_fn(|peak| {
        let apart = (signal.angle / FRAC_PI_4 - peak as f64).abs();
        (1.0 - apart.min((8.0 - apart).abs())).max(0.0)
    })
}

/// The root of the mass in each octant, within each window over `at`.
pub(super) fn directions<const N: usize>(
    signals: &[Signal],
    at: fn(&Signal) -> f64,
) -> [[f64; 8]; N] {
    let masses = |signal: &Signal| windows(at(signal)).map(|window| window * signal.mass);
    roots(table(signals, masses, octants), SHARE_FLOOR)
}

/// The root of the positive and of the negative turning in each bin.
pub(super) fn turning<const N: usize>(
    signals: &[Signal],
    bins: fn(&Signal) -> [f64; N],
) -> [[f64; N]; 2] {
    let sides = |signal: &Signal| [signal.turn.max(0.0), (-signal.turn).max(0.0)];
    roots(table(signals, sides, bins), TURN_FLOOR)
}

/// The root of the share of time spent in each window over the path.
pub(super) fn dwelling(signals: &[Signal]) -> [f64; 6] {
    let shares = table(
        signals,
        |signal| [signal.time],
        |signal| windows(signal.path.at),
    );
    roots(shares, SHARE_FLOOR)[0]
}

/// The mean log pace in each octant, drawn towards 0 where the octant has little mass.
pub(super) fn pace_by_direction(signals: &[Signal]) -> [f64; 8] {
    let rows = |signal: &Signal| [signal.mass * libm::log(signal.pace + 0.2), signal.mass];
    let [sums, masses] = table(signals, rows, octants);
    from_fn(|octant| sums[octant] / (masses[octant] + 0.02))
}

/// For xx, yy, xy and yx, and each lag: `Σ first[n + lag] · second[n] / Σ (x² + y²)`.
pub(super) fn correlations<const N: usize>(series: &[[f64; 2]], lags: [usize; N]) -> [[f64; N]; 4] {
    let energy = series.iter().map(|[x, y]| x * x + y * y).total();
    [(0, 0), (1, 1), (0, 1), (1, 0)].map(|(first, second)| {
        lags.map(|lag| {
            let pairs = series.iter().skip(lag).zip(series);
            let products = pairs.map(|(late, early)| late[first] * early[second]);
            ratio(products.total(), energy)
        })
    })
}

/// `velocity / sqrt(pace + 0.2)`, so that no single fast stroke rules a correlation.
pub(super) fn tempered_velocities(signals: &[Signal]) -> Zeroizing<Vec<[f64; 2]>> {
    let temper = |signal: &Signal| {
        signal
            .velocity
            .map(|part| part / libm::sqrt(signal.pace + 0.2))
    };
    Zeroizing::new(signals.iter().map(temper).collect())
}

/// The integral of the heading over equal parts of the progress by `2 path + down`.
pub(super) fn headings_by_shape(signals: &[Signal]) -> Zeroizing<Vec<[f64; 2]>> {
    let weight = |signal: &Signal| 2.0 * signal.path.share + signal.down;
    let total = signals.iter().map(weight).total();
    let mut parts = Zeroizing::new(vec![[0.0; 2]; PARTS]);
    let mut start = 0.0;
    for signal in signals {
        let end = start + ratio(weight(signal), total) * PARTS as f64;
        let touched = parts.iter_mut().enumerate().take(end as usize + 1);
        for (at, part) in touched.skip(start as usize) {
            let overlap = end.min((at + 1) as f64) - start.max(at as f64);
            part[0] += overlap * signal.heading[0];
            part[1] += overlap * signal.heading[1];
        }
        start = end;
    }
    parts
}

/// The sum over steps of the outer product of `rows` and `columns`.
fn table<const ROWS: usize, const COLUMNS: usize>(
    signals: &[Signal],
    rows: impl Fn(&Signal) -> [f64; ROWS],
    columns: impl Fn(&Signal) -> [f64; COLUMNS],
) -> [[f64; COLUMNS]; ROWS] {
    let mut sums = [[0.0; COLUMNS]; ROWS];
    for signal in signals {
        let columns = columns(signal);
        for (sums, row) in sums.iter_mut().zip(rows(signal)) {
            for (sum, column) in sums.iter_mut().zip(columns) {
                *sum += row * column;
            }
        }
    }
    sums
}

fn roots<const ROWS: usize, const COLUMNS: usize>(
    table: [[f64; COLUMNS]; ROWS],
    floor: f64,
) -> [[f64; COLUMNS]; ROWS] {
    table.map(|row| row.map(|sum| libm::sqrt(sum + floor)))
}
