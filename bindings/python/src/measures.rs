//! The measures, on contiguous arrays.

use bkg_audit::{LinkReport, RatesReport};
use bkg_features::{Series, warp_distances_until};
use bkg_io::{Arrays, Layout, ScoreList};
use bkg_metrics::{AppendixB, Direction, KeyTable, Scores, best_model};
use numpy::ndarray::Array2;
use numpy::{
    IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::corpus::Given;
use crate::errors::{input, internal, of_audit};
use crate::report::Report;
use crate::work::{Watch, released, watched};

type Floats<'py> = PyReadonlyArray1<'py, f64>;
type Labels<'py> = PyReadonlyArray1<'py, i64>;
type Keys<'py> = PyReadonlyArray2<'py, i64>;
type Scored<'py> = Bound<'py, numpy::PyArray1<f64>>;
type Matrix<'py> = Bound<'py, PyArray2<f64>>;

#[pyfunction]
pub(crate) fn entropy(py: Python<'_>, labels: Labels<'_>) -> PyResult<f64> {
    let labels = labels.as_slice()?;
    released(py, || bkg_metrics::entropy(labels).map_err(input))
}

#[pyfunction]
pub(crate) fn mutual_information(py: Python<'_>, x: Labels<'_>, y: Labels<'_>) -> PyResult<f64> {
    let (x, y) = (x.as_slice()?, y.as_slice()?);
    released(py, || bkg_metrics::mutual_information(x, y).map_err(input))
}

#[pyfunction]
pub(crate) fn mutual_information_matrix<'py>(
    py: Python<'py>,
    keys: Keys<'_>,
) -> PyResult<Matrix<'py>> {
    let (rows, len) = (rows(&keys)?, keys.shape()[1]);
    let matrix = released(py, || {
        KeyTable::from_rows(rows)
            .and_then(|table| table.mutual_information_matrix())
            .map_err(input)
    })?;
    Ok(Array2::from_shape_vec((len, len), matrix.concat())
        .map_err(internal)?
        .into_pyarray(py))
}

#[pyfunction]
pub(crate) fn guessing_distance(
    py: Python<'_>,
    weights: Floats<'_>,
    target: usize,
    delta: f64,
) -> PyResult<f64> {
    let weights = weights.as_slice()?;
    released(py, || {
        bkg_metrics::guessing_distance(weights, target, delta).map_err(input)
    })
}

#[pyfunction]
pub(crate) fn appendix_b(
    py: Python<'_>,
    population: Keys<'_>,
    targets: Keys<'_>,
    delta: f64,
) -> PyResult<Vec<f64>> {
    let (population, targets) = (table(py, &population)?, table(py, &targets)?);
    watched(py, None, move |watch| {
        let order = AppendixB::fit(&population).map_err(input)?;
        each(&targets, watch, |key| order.estimate(key, delta))
    })
}

#[pyfunction]
pub(crate) fn best_first_ranks(
    py: Python<'_>,
    population: Keys<'_>,
    targets: Keys<'_>,
    subjects: Option<Vec<usize>>,
) -> PyResult<Vec<f64>> {
    let (population, targets) = (table(py, &population)?, table(py, &targets)?);
    watched(py, None, move |watch| {
        let model = best_model(&population, subjects.as_deref()).map_err(input)?;
        each(&targets, watch, |key| Ok(model.estimate_rank(key)?.bits))
    })
}

/// The genuine scores, the impostors', and any forgeries'.
#[pyfunction]
pub(crate) fn sides<'py>(
    py: Python<'py>,
    labels: Given<'_>,
    scores: Given<'_>,
) -> PyResult<(Scored<'py>, Scored<'py>, Option<Scored<'py>>)> {
    let (arrays, layout) = (
        vec![
            ("labels".into(), labels.copied()?),
            ("scores".into(), scores.copied()?),
        ],
        Layout::default(),
    );
    let arrays = Arrays::in_memory("labels and scores", arrays, &layout);
    let all = released(py, || {
        arrays
            .and_then(|own| layout.labelled_scores_in(own))
            .map_err(input)
    })?;
    let array = |list: ScoreList| list.scores.into_pyarray(py);
    Ok((
        array(all.genuine),
        array(all.impostor),
        all.forgeries.map(array),
    ))
}

#[pyfunction]
pub(crate) fn are_labels_and_scores(first: Floats<'_>, second: Floats<'_>) -> PyResult<bool> {
    Ok(bkg_io::are_labels_and_scores(
        first.as_slice()?,
        second.as_slice()?,
    ))
}

/// The rate, its threshold, and the FMR and FNMR there.
#[pyfunction]
pub(crate) fn eer(
    py: Python<'_>,
    genuine: Floats<'_>,
    impostor: Floats<'_>,
    similarity: bool,
) -> PyResult<[f64; 4]> {
    let (genuine, impostor) = (genuine.as_slice()?, impostor.as_slice()?);
    let eer = released(py, || {
        bkg_metrics::equal_error_rate(genuine, impostor, direction(similarity)).map_err(input)
    })?;
    Ok([eer.rate, eer.threshold, eer.fmr.value, eer.fnmr.value])
}

/// Points of threshold, FMR and FNMR.
#[pyfunction]
pub(crate) fn det(
    py: Python<'_>,
    genuine: Floats<'_>,
    impostor: Floats<'_>,
    similarity: bool,
    points: usize,
) -> PyResult<Vec<[f64; 3]>> {
    let (genuine, impostor) = (genuine.to_vec()?, impostor.to_vec()?);
    watched(py, None, move |_| {
        let scores = Scores::new(genuine, impostor, direction(similarity)).map_err(input)?;
        Ok(scores
            .det(points)
            .iter()
            .map(|point| [point.threshold, point.fmr, point.fnmr])
            .collect())
    })
}

#[pyfunction]
pub(crate) fn rates(
    py: Python<'_>,
    genuine: Floats<'_>,
    impostor: Floats<'_>,
    forgeries: Option<Floats<'_>>,
    similarity: bool,
) -> PyResult<Report> {
    let list = |scores: Floats<'_>| scores.to_vec().map(ScoreList::from);
    let (genuine, impostor, forgeries) = (
        list(genuine)?,
        list(impostor)?,
        forgeries.map(list).transpose()?,
    );
    watched(py, None, move |_| {
        let report = RatesReport::of_lists(&genuine, impostor, forgeries, direction(similarity))
            .map_err(of_audit)?;
        Report::new(&report, report.document())
    })
}

#[pyfunction]
pub(crate) fn linkability(
    py: Python<'_>,
    mated: Floats<'_>,
    non_mated: Floats<'_>,
    seed: u64,
) -> PyResult<Report> {
    let (mated, non_mated) = (mated.to_vec()?, non_mated.to_vec()?);
    watched(py, None, move |_| {
        let report = LinkReport::new(&mated, &non_mated, seed).map_err(of_audit)?;
        Report::new(&report, report.document())
    })
}

#[pyfunction]
pub(crate) fn warp_distance(
    py: Python<'_>,
    a: PyReadonlyArray2<'_, f64>,
    b: PyReadonlyArray2<'_, f64>,
    band: Option<usize>,
) -> PyResult<f64> {
    let is_long = a.shape()[0].saturating_mul(b.shape()[0]) > 1 << 26;
    let (a, b) = (series(0, &a)?, series(1, &b)?);
    let distance = move || bkg_features::warp_distance(&a, &b, band).map_err(input);
    match is_long {
        true => watched(py, None, move |_| distance()),
        false => released(py, distance),
    }
}

#[pyfunction]
pub(crate) fn warp_distances<'py>(
    py: Python<'py>,
    all: Vec<PyReadonlyArray2<'_, f64>>,
    band: Option<usize>,
) -> PyResult<Matrix<'py>> {
    let all = all
        .iter()
        .enumerate()
        .map(|(number, points)| series(number, points))
        .collect::<PyResult<Vec<_>>>()?;
    let matrix = watched(py, None, move |watch| {
        let distances =
            warp_distances_until(&all, band, &|| watch.is_cancelled()).map_err(input)?;
        Ok(Array2::from_shape_fn((all.len(), all.len()), |(i, j)| {
            distances.get(i, j).unwrap_or(f64::NAN)
        }))
    })?;
    Ok(matrix.into_pyarray(py))
}

fn series(number: usize, points: &PyReadonlyArray2<'_, f64>) -> PyResult<Series> {
    Series::new(points.to_vec()?, points.shape()[1])
        .map_err(|cause| input(format!("series {number}, counted from 0: {cause}")))
}

fn direction(similarity: bool) -> Direction {
    if similarity {
        Direction::Similarity
    } else {
        Direction::Distance
    }
}

fn rows<'a>(keys: &'a Keys<'_>) -> PyResult<std::slice::Chunks<'a, i64>> {
    Ok(keys.as_slice()?.chunks(keys.shape()[1].max(1)))
}

fn table(py: Python<'_>, keys: &Keys<'_>) -> PyResult<KeyTable> {
    let rows = rows(keys)?;
    released(py, || KeyTable::from_rows(rows).map_err(input))
}

fn each(
    keys: &KeyTable,
    watch: &Watch,
    measure: impl Fn(&[i64]) -> bkg_metrics::Result<f64> + Sync,
) -> PyResult<Vec<f64>> {
    let measured = |key: &&[i64]| match watch.is_cancelled() {
        true => Err(internal("cancelled")),
        false => measure(key).map_err(input),
    };
    Vec::from_iter(keys.rows())
        .par_iter()
        .map(measured)
        .collect()
}
