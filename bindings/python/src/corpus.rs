use std::path::PathBuf;
use std::sync::Arc;

use bkg_audit::{Samples, Simulation, describe_corpus, simulate_iris, simulate_pen};
use bkg_core::Subject;
use bkg_features::FeatureSet;
use pyo3::prelude::*;

use crate::errors::{input, of_audit};
use crate::rows::Rows;
use crate::samples::{Layout, PenSample, parsed};
use crate::work::watched;

#[pyclass(frozen)]
pub(crate) struct Corpus(pub(crate) Arc<bkg_audit::Corpus>);

type Pens<'py> = Vec<PyRef<'py, PenSample>>;

#[pymethods]
impl Corpus {
    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf, layout: &Layout, simulated: bool) -> PyResult<Self> {
        let layout = layout.0.clone();
        Self::made(py, simulated, move || {
            bkg_audit::Corpus::read_with(path, &layout)
        })
    }

    #[staticmethod]
    fn from_npz(
        py: Python<'_>,
        name: String,
        npz: &[u8],
        layout: &Layout,
        simulated: bool,
    ) -> PyResult<Self> {
        let (npz, layout) = (npz.to_vec(), layout.0.clone());
        Self::made(py, simulated, move || {
            bkg_audit::Corpus::from_npz(&name, npz, &layout)
        })
    }

    /// Each subject is a name, genuine samples and forgeries.
    #[staticmethod]
    fn from_pens(
        py: Python<'_>,
        name: String,
        subjects: Vec<(String, Pens<'_>, Pens<'_>)>,
        simulated: bool,
    ) -> PyResult<Self> {
        let own = |pens: Pens<'_>| pens.iter().map(|pen| pen.0.clone()).collect();
        let subjects = subjects
            .into_iter()
            .map(|(id, genuine, forgeries)| Subject {
                id,
                genuine: own(genuine),
                forgeries: own(forgeries),
            });
        let samples = Samples::Pen(subjects.collect());
        Self::made(py, simulated, move || {
            bkg_audit::Corpus::new(&name, samples)
        })
    }

    #[staticmethod]
    fn simulate(
        py: Python<'_>,
        kind: &str,
        subjects: usize,
        samples: usize,
        seed: u64,
    ) -> PyResult<Self> {
        let simulate = match kind {
            "pen" => simulate_pen,
            "iris" => simulate_iris,
            _ => {
                return Err(input(format!(
                    "there is no simulator {kind:?}; there are pen and iris"
                )));
            }
        };
        Self::made(py, true, move || {
            simulate(Simulation {
                subjects,
                samples,
                seed,
            })
        })
    }

    fn semantics(&self) -> Vec<&str> {
        self.0.semantics().collect()
    }

    fn describe(&self) -> PyResult<Vec<String>> {
        Ok(describe_corpus(&self.0.summary_of_all().map_err(of_audit)?))
    }

    fn rows(&self, py: Python<'_>, set: Option<&str>, semantic: Option<String>) -> PyResult<Rows> {
        let (corpus, set) = (Arc::clone(&self.0), parsed(set)?);
        watched(py, None, move |_| {
            corpus.check_set(set).map_err(of_audit)?;
            Rows::of(
                corpus.samples(semantic.as_deref()).map_err(of_audit)?,
                set.unwrap_or(FeatureSet::Motion),
            )
        })
    }
}

impl Corpus {
    fn made(
        py: Python<'_>,
        simulated: bool,
        make: impl FnOnce() -> Result<bkg_audit::Corpus, bkg_audit::CorpusError> + Send + 'static,
    ) -> PyResult<Self> {
        let mut corpus = watched(py, None, |_| make().map_err(of_audit))?;
        if simulated {
            corpus.mark_simulated();
        }
        Ok(Self(Arc::new(corpus)))
    }
}
