//! Dynamic time warping against a plain twin and against dtaidistance.
#![cfg(test)]

use bkg_features::{Series, WarpError, warp_distance, warp_distances};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The whole cost matrix, straight from the definition.
fn plain(a: &Series, b: &Series, band: Option<usize>) -> f64 {
    let (n, m) = (a.points().len(), b.points().len());
    let mut cost = vec![vec![f64::INFINITY; m + 1]; n + 1];
    cost[0][0] = 0.0;
    for (i, p) in a.points().enumerate() {
        for (j, q) in b.points().enumerate() {
            let (lag, excess) = (j as i64 - i as i64, m as i64 - n as i64);
            let within =
                |r: usize| excess.min(0) - r as i64 <= lag && lag <= excess.max(0) + r as i64;
            if band.is_none_or(within) {
                let squared: f64 = p.iter().zip(q).map(|(p, q)| (p - q) * (p - q)).sum();
                cost[i + 1][j + 1] = squared + cost[i][j].min(cost[i][j + 1]).min(cost[i + 1][j]);
            }
        }
    }
    cost[n][m].sqrt()
}

fn series_list() -> impl Strategy<Value = Vec<Series>> {
    (1..8usize).prop_flat_map(|dimensions| {
        let points = vec(vec(-9.0..9.0, dimensions), 1..20);
        vec(
            points.prop_map(move |points| Series::new(points.concat(), dimensions).unwrap()),
            0..40,
        )
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(1978),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn both_kernels_equal_the_plain_twin_bit_for_bit(
        series in series_list(), band in proptest::option::weighted(0.7, 0..6usize),
    ) {
        let matrix = warp_distances(&series, band).unwrap();
        prop_assert_eq!(matrix.pairs().count(), series.len() * series.len().saturating_sub(1) / 2);
        prop_assert_eq!(matrix.get(0, series.len()), None);
        for (i, a) in series.iter().enumerate() {
            for (j, b) in series.iter().enumerate() {
                let expected = plain(a, b, band);
                prop_assert_eq!(warp_distance(a, b, band), Ok(expected));
                prop_assert_eq!(matrix.get(i, j), Some(expected));
            }
        }
    }
}

/// Recorded from `dtw_ndim.distance_fast(a, b, window=band + 1)` of dtaidistance 2.5.1.
#[test]
fn distances_equal_those_of_dtaidistance() {
    let series = |points: usize, dimensions: usize, k: usize| {
        let values = (0..points * dimensions).map(|i| ((i * i * k + 3 * i + k) % 17) as f64 / 4.0);
        Series::new(values.collect(), dimensions).unwrap()
    };
    for (n, m, dimensions, band, expected) in [
        (9, 9, 1, None, 2.6100766272276377),
        (9, 9, 1, Some(0), 4.956056900399752),
        (12, 12, 2, Some(1), 6.59545297913646),
        (7, 15, 2, Some(0), 7.275816105427624),
        (15, 7, 3, Some(2), 7.794228634059948),
        (20, 31, 2, None, 9.069178573608527),
        (1, 6, 2, Some(0), 4.962358310319802),
    ] {
        let (a, b) = (series(n, dimensions, 5), series(m, dimensions, 7));
        assert_eq!(warp_distance(&a, &b, band), Ok(expected));
    }
}

#[test]
fn the_widest_band_is_no_band() {
    let [a, b] =
        [vec![0.0, 3.0, 0.0, 0.0], vec![0.0, 0.0, 3.0, 1.0]].map(|v| Series::new(v, 1).unwrap());
    assert_eq!(warp_distance(&a, &b, Some(usize::MAX)), Ok(2f64.sqrt()));
}

#[test]
fn bad_input_is_an_error() {
    assert_eq!(Series::new(vec![], 1), Err(WarpError::Empty));
    assert_eq!(
        Series::new(vec![0.0, f64::NAN], 1),
        Err(WarpError::NotFinite { index: 1 })
    );
    for dimensions in [0, 2] {
        assert_eq!(
            Series::new(vec![0.0; 3], dimensions),
            Err(WarpError::Ragged {
                values: 3,
                dimensions
            })
        );
    }
    let line = Series::new(vec![0.0; 2], 1).unwrap();
    for (other, error) in [
        (
            Series::new(vec![0.0; 2], 2).unwrap(),
            WarpError::Dimensions(1, 2),
        ),
        (Series::new(vec![1e308], 1).unwrap(), WarpError::Overflow),
    ] {
        assert_eq!(warp_distance(&line, &other, None), Err(error.clone()));
        assert_eq!(
            warp_distances(&[line.clone(), other], None).unwrap_err(),
            error
        );
    }
}
