//! Binary files that people in this field have, and that no reader takes.

use std::path::Path;

use crate::ReadError;

/// The error for a file whose name shows that it must be converted first.
pub fn conversion_of(path: &Path) -> Option<ReadError> {
    let extension = path.extension()?.to_string_lossy().to_lowercase();
    conversion(&extension, path).map(|mend| ReadError::new(path, None, mend))
}

/// What a file with this `extension` is, and the line of Python that converts it.
pub(crate) fn conversion(extension: &str, path: &Path) -> Option<String> {
    let file = format!("{:?}", path.to_string_lossy());
    let saved = |load: &str, names: &str| {
        format!(
            "import numpy, {load}; numpy.savez('corpus.npz', readings=numpy.stack(d['X']), subjects={names}), with your own names for X and y"
        )
    };
    let (plain, cells) = (
        "numpy.array(d['y'])",
        "[str(numpy.squeeze(y)) for y in numpy.ravel(d['y'])]",
    );
    let as_json = |read: &str| {
        format!(
            "import pandas; pandas.DataFrame(pandas.{read}({file})).to_json('corpus.json', orient='records', double_precision=15)"
        )
    };
    let (kind, line) = match extension {
        "parquet" | "pq" => ("a Parquet file", as_json("read_parquet")),
        "feather" | "arrow" => ("an Arrow file", as_json("read_feather")),
        "h5" | "hdf5" | "hdf" => (
            "an HDF5 file",
            saved(
                &format!("h5py; d = h5py.File({file})"),
                "d['y'][:].astype('S')",
            ),
        ),
        "mat" => (
            "a MATLAB file",
            saved(&format!("scipy.io; d = scipy.io.loadmat({file})"), cells),
        ),
        "safetensors" => (
            "a safetensors file",
            saved(
                &format!("safetensors.numpy; d = safetensors.numpy.load_file({file})"),
                plain,
            ),
        ),
        "pt" | "pth" => (
            "a PyTorch pickle",
            saved(
                &format!("torch; d = torch.load({file}, weights_only=True)"),
                plain,
            ),
        ),
        "pkl" | "pickle" | "joblib" => ("a pickle, which can run any code", as_json("read_pickle")),
        "fpg" => {
            return Some("MCYT's binary files are not read; write each as text, a point to a line, and name its columns with `Layout::columns`".into());
        }
        _ => return None,
    };
    Some(format!(
        "this is {kind}, and is not read; if you trust it, convert it in Python: {line}"
    ))
}

/// The usual extension of a file that starts so.
pub(crate) fn kind_of(start: &[u8]) -> &'static str {
    match start {
        [b'P', b'A', b'R', b'1', ..] => "parquet",
        [0x89, b'H', b'D', b'F', ..] => "h5",
        [0x80, 2..=5, ..] => "pkl",
        [_, _, _, _, 0, 0, 0, 0, b'{', ..] => "safetensors",
        _ => "",
    }
}
