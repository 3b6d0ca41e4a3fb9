//! NumPy's `.npy` and `.npz` files.

mod npy;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use bkg_core::{BitString, FeatureVector};
use bkg_features::Sample;
pub use npy::{Array, Values};
use zeroize::Zeroizing;
use zip::ZipArchive;

use super::error::quoted_name;
use super::layout::same_name;
use super::role::is_genuine;
use super::text::{Limit, ROW_OVERHEAD, extension};
use super::{BitSpelling, FeatureColumns, Layout, ReadError, Role};
use bkg_features::has_room;

const MAX_ROWS: usize = 1_000_000;

/// Whether a file's name ends in `.npy` or `.npz`.
pub fn is_array_file(path: impl AsRef<Path>) -> bool {
    matches!(extension(path.as_ref()).as_str(), "npy" | "npz")
}

/// The arrays of one file. Each is read only when it is asked for, and none is ever unpickled.
pub struct Arrays {
    path: PathBuf,
    layout: Layout,
    source: Source,
    /// The arrays' names. An `.npy` file's one array has none.
    names: Vec<String>,
    used: Vec<usize>,
}

enum Source {
    One(File, u64),
    Archive(ZipArchive<File>),
    /// Each is taken when it is read.
    Memory(Vec<Option<Array>>),
}

impl Arrays {
    /// Opens an `.npy` or `.npz` file, in which `layout` may state which array plays which part.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, inflates past 1 GiB, or lacks an array that the layout names.
    pub fn open(path: impl AsRef<Path>, layout: &Layout) -> Result<Self, ReadError> {
        let path = path.as_ref();
        let (file, size) = Limit::TABLE.open(path)?;
        match extension(path) == "npy" {
            true => Self::new(path, layout, Source::One(file, size), Vec::new()),
            false => Self::of_archive(path, file, layout),
        }
    }

    /// The same for named `arrays` that are in memory, which errors call `name`.
    ///
    /// # Errors
    ///
    /// If the layout names one that is not there.
    pub fn in_memory(
        name: &str,
        arrays: Vec<(String, Array)>,
        layout: &Layout,
    ) -> Result<Self, ReadError> {
        let (names, arrays) = arrays
            .into_iter()
            .map(|(name, own)| (name, Some(own)))
            .unzip();
        Self::new(Path::new(name), layout, Source::Memory(arrays), names)
    }

    /// The file, or the name that was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    fn of_archive(path: &Path, source: File, layout: &Layout) -> Result<Self, ReadError> {
        let error = |cause: &dyn fmt::Display| ReadError::new(path, None, cause);
        let (mut names, mut inflated) = (Vec::new(), 0u64);
        let mut archive = ZipArchive::new(source)
            .map_err(|cause| error(&format!("this is no .npz archive: {cause}")))?;
        for index in 0..archive.len() {
            let member = archive.by_index_raw(index).map_err(|cause| error(&cause))?;
            inflated = inflated.saturating_add(member.size());
            names.push(
                String::from_utf8_lossy(member.name_raw())
                    .trim_end_matches(".npy")
                    .to_owned(),
            );
        }
        Limit::TABLE
            .check(inflated)
            .map_err(|cause| error(&format!("once inflated, {cause}")))?;
        Self::new(path, layout, Source::Archive(archive), names)
    }

    fn new(
        path: &Path,
        layout: &Layout,
        source: Source,
        names: Vec<String>,
    ) -> Result<Self, ReadError> {
        let arrays = Self {
            path: path.to_owned(),
            layout: layout.clone(),
            source,
            names,
            used: Vec::new(),
        };
        let stated = layout.stated_headers().iter().map(|(_, name)| name);
        let mut stated = stated
            .chain(&layout.ignore)
            .filter(|_| layout.labels.is_none());
        match stated.find(|name| !arrays.names.iter().any(|own| same_name(own, name))) {
            Some(name) => Err(arrays.lacks(name)),
            None => Ok(arrays),
        }
    }

    /// The rows of `readings`, or of the only array, with the masks of bits. Where rows must have
    /// `len` values, an array of just so many is one row.
    ///
    /// # Errors
    ///
    /// If there is no such array, a value is not finite, or bytes may be either features or bits.
    pub fn readings(&mut self, len: Option<usize>) -> Result<Vec<Sample>, ReadError> {
        let array = self.main(Role::Readings, usize::MAX)?;
        if let Values::Text(_) = array.values {
            return Err(self.error("the readings are text; save them as numbers or booleans, or in a table with a column `code`"));
        }
        let rows = match array.shape[..] {
            _ if len == Some(array.len()) => 1,
            [rows, _, ..] if rows <= MAX_ROWS => rows,
            [_, _, ..] => return Err(self.error("the array is over the limit of 1,000,000 rows")),
            _ if len.is_some() => 1,
            _ => {
                return Err(
                    self.error("the array has under two axes; it needs a row for each sample")
                );
            }
        };
        let width = array.len() / rows;
        if let Some(len) = len.filter(|&len| len != width) {
            return Err(self.error(format!("expected rows of {len} values, found {width}")));
        }
        let is_bits = match (&array.values, self.layout.bits) {
            (_, Some(stated)) => stated != BitSpelling::None,
            (Values::Floats(_), None) => false,
            _ if (0..array.len()).all(|index| flag(&array, index).is_some()) => true,
            (Values::Bytes(_) | Values::Unsigned(_), None) => {
                return Err(self.error("unsigned integers may be features or packed bits; pass `Layout::bits = none` for features, or save the bits as booleans, as numpy.unpackbits gives them"));
            }
            _ => false,
        };
        let path = self.path.clone();
        let in_row = |row: usize, cause: &dyn fmt::Display| {
            ReadError::new(&path, None, format!("row {row}, counted from 0: {cause}"))
        };
        if !is_bits {
            if width > FeatureVector::MAX_LEN {
                return Err(self.error(format!(
                    "rows of {width} values are over the limit of 4,096 features"
                )));
            }
            let tag = FeatureColumns::tag(
                &(0..width)
                    .map(|number| format!("f{number}"))
                    .collect::<Vec<_>>(),
            );
            let example = FeatureVector::new(tag, [0]).map_err(|cause| self.error(cause))?;
            if !has_room(rows * (8 * width + ROW_OVERHEAD)) {
                return Err(self.error("there is not enough memory for the readings"));
            }
            let reading = |row: usize| {
                let values = (row * width..(row + 1) * width)
                    .map(|index| array.number(index).unwrap_or(f64::NAN));
                example
                    .sibling(values)
                    .map(Sample::from)
                    .map_err(|cause| in_row(row, &cause))
            };
            return (0..rows).map(reading).collect();
        }
        let masks = self.playing(Role::Mask, usize::MAX)?;
        if masks
            .as_ref()
            .is_some_and(|masks| masks.shape != array.shape)
        {
            return Err(self.error("the masks do not have the shape of the readings"));
        }
        let bits = |array: &Array, row: usize| {
            let flags = (row * width..).take(width).map(|index| flag(array, index));
            let flags = Zeroizing::new(
                flags
                    .collect::<Option<Vec<_>>>()
                    .ok_or_else(|| in_row(row, &"a bit is neither 0 nor 1"))?,
            );
            BitString::from_bits(&flags).map_err(|cause| in_row(row, &cause))
        };
        let reading = |row: usize| match &masks {
            Some(masks) => bits(&array, row)?
                .with_mask(&bits(masks, row)?)
                .map_err(|cause| in_row(row, &cause)),
            None => bits(&array, row),
        };
        (0..rows)
            .map(|row| reading(row).map(Sample::from))
            .collect()
    }

    /// The array that plays `role`, as a name for each row. Booleans are `1` and `0`.
    ///
    /// # Errors
    ///
    /// If several arrays could play it, or it is damaged or is not one column.
    pub fn labels(&mut self, role: Role) -> Result<Option<Vec<String>>, ReadError> {
        let array = self.playing(role, MAX_ROWS)?;
        array
            .map(|array| self.column(&array, Array::label))
            .transpose()
    }

    /// Like [`labels`](Self::labels), for a file that may hold nothing else.
    ///
    /// # Errors
    ///
    /// Those of [`labels`](Self::labels), and if there is no such array.
    pub fn require_labels(&mut self, role: Role) -> Result<Vec<String>, ReadError> {
        let array = self.main(role, MAX_ROWS)?;
        self.column(&array, Array::label)
    }

    /// The names of the arrays that were not asked for.
    pub fn unused(&self) -> impl Iterator<Item = &str> {
        let unused = self
            .names
            .iter()
            .enumerate()
            .filter(|(index, _)| !self.used.contains(index));
        unused.map(|(_, name)| name.as_str())
    }

    pub(super) fn scores(&mut self) -> Result<Vec<f64>, ReadError> {
        let array = self.main(Role::Score, usize::MAX)?;
        let numbers = self
            .column(&array, Array::number)?
            .into_iter()
            .collect::<Option<_>>();
        numbers.ok_or_else(|| self.error("the scores are text"))
    }

    /// Whether each score is genuine, if an array of labels says so for all.
    pub(super) fn sides(&mut self) -> Result<Option<Vec<bool>>, ReadError> {
        let Some(array) = self.playing(Role::Label, usize::MAX)? else {
            return Ok(None);
        };
        let sides = self.column(&array, |array, index| is_genuine(&array.label(index)))?;
        Ok(sides.into_iter().collect())
    }

    fn column<T>(&self, array: &Array, value: fn(&Array, usize) -> T) -> Result<Vec<T>, ReadError> {
        if array.shape.iter().filter(|&&axis| axis > 1).count() > 1 {
            return Err(self.error(format!(
                "expected one value to a row, found an array of shape {:?}",
                array.shape
            )));
        }
        let mut values = Vec::new();
        values
            .try_reserve_exact(array.len())
            .map_err(|_| self.error("there is not enough memory for the array"))?;
        values.extend((0..array.len()).map(|index| value(array, index)));
        Ok(values)
    }

    /// The array that plays `role`, or else the only one.
    fn main(&mut self, role: Role, most: usize) -> Result<Array, ReadError> {
        match self.playing(role, most)? {
            Some(array) => Ok(array),
            None if self.names.len() <= 1 && self.used.is_empty() => self.read(0, most),
            None => Err(self.lacks(role.name()).advising(&format!(
                "Say which it is with `Layout::columns = {}=NAME`",
                role.name()
            ))),
        }
    }

    fn playing(&mut self, role: Role, most: usize) -> Result<Option<Array>, ReadError> {
        let found = self
            .layout
            .player(role, &self.names)
            .map_err(|cause| self.error(cause))?;
        let found = found.filter(|index| !self.used.contains(index));
        found.map(|index| self.read(index, most)).transpose()
    }

    fn read(&mut self, index: usize, most: usize) -> Result<Array, ReadError> {
        self.used.push(index);
        let array = match &mut self.source {
            Source::One(file, size) => Array::read(file, *size, most),
            Source::Memory(arrays) => {
                let array = arrays.get_mut(index).and_then(Option::take);
                array
                    .filter(Array::is_whole)
                    .ok_or_else(|| std::io::Error::other("it is empty, or not of its shape"))
            }
            Source::Archive(archive) => {
                archive
                    .by_index(index)
                    .map_err(Into::into)
                    .and_then(|mut member| {
                        let size = member.size();
                        let array = Array::read(&mut member, size, most)?;
                        // The checksum is compared only at the end of the member.
                        member.read(&mut [0]).map(|_| array)
                    })
            }
        };
        let name = self
            .names
            .get(index)
            .map(|name| format!("array {}: ", quoted_name(name)));
        array.map_err(|cause| self.error(format!("{}{cause}", name.unwrap_or_default())))
    }

    fn lacks(&self, name: &str) -> ReadError {
        let own = quoted_name(&self.names.join(", "));
        self.error(format!("no array is named `{name}`; the file has {own}"))
    }

    fn error(&self, cause: impl fmt::Display) -> ReadError {
        ReadError::new(&self.path, None, cause)
    }
}

impl fmt::Debug for Arrays {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Arrays")
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}

fn flag(array: &Array, index: usize) -> Option<bool> {
    array
        .number(index)
        .filter(|&value| value == 0.0 || value == 1.0)
        .map(|value| value == 1.0)
}
