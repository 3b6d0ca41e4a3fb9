use bkg_metrics::column_means;
use nalgebra::{DMatrix, RowDVector};

/// λ as a share of the mean squared length of a row of inputs.
const PENALTY: f64 = 0.3;

/// Ridge regression from centred inputs X to outputs Y: `W = Xᵀ (X Xᵀ + λI)⁻¹ (Y − Ȳ)`.
pub(in crate::attack) struct Ridge {
    weights: DMatrix<f64>,
    means: Vec<f64>,
}

impl Ridge {
    /// The rows of each list are of one length. With nothing to go by, it predicts the outputs' means.
    pub(in crate::attack) fn fit(inputs: &[Vec<f64>], outputs: &[Vec<f64>]) -> Self {
        let (means, width) = (column_means(outputs), inputs.first().map_or(0, Vec::len));
        let x = DMatrix::from_fn(inputs.len(), width, |row, column| inputs[row][column]);
        let y = DMatrix::from_fn(inputs.len(), means.len(), |row, column| {
            outputs[row][column] - means[column]
        });
        let transposed = x.transpose();
        let mut gram = x * &transposed;
        let penalty = PENALTY * gram.trace() / inputs.len() as f64;
        gram.set_diagonal(&gram.diagonal().add_scalar(penalty));
        let weights = match gram.cholesky() {
            Some(factor) => transposed * factor.solve(&y),
            None => DMatrix::zeros(width, means.len()),
        };
        Self { weights, means }
    }

    /// `input` is as long as those that were fitted.
    pub(in crate::attack) fn predict(&self, input: Vec<f64>) -> Vec<f64> {
        let offsets = RowDVector::from_vec(input) * &self.weights;
        offsets
            .iter()
            .zip(&self.means)
            .map(|(offset, mean)| offset + mean)
            .collect()
    }
}
