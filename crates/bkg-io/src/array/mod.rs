//! NumPy's `.npy` and `.npz` files, and raw dumps.

mod npy;
mod raw;
mod rows;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use bkg_features::Sample;
pub use npy::{Array, Values};
use rows::MAX_ROWS;
use zip::ZipArchive;

use super::error::quoted_name;
use super::layout::{is_place, same_name};
use super::side::Side;
use super::text::{Limit, extension};
use super::{BitSpelling, Layout, ReadError, Role};

const COLUMNS: &str = "columns";

/// Whether a file's name ends in `.npy`, `.npz` or `.bin`.
pub fn is_array_file(path: impl AsRef<Path>) -> bool {
    matches!(extension(path.as_ref()).as_str(), "npy" | "npz" | "bin")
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
    /// Opens an `.npy`, `.npz` or `.bin` file, in which `layout` may state which array plays which part.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, inflates past 1 GiB, or lacks an array that the layout names.
    pub fn open(path: impl AsRef<Path>, layout: &Layout) -> Result<Self, ReadError> {
        let path = path.as_ref();
        let (file, size) = Limit::TABLE.open(path)?;
        match extension(path).as_str() {
            "npy" => Self::new(path, layout, Source::One(file, size), Vec::new()),
            "bin" => {
                let array = raw::read(file, layout.bits)
                    .map_err(|cause| ReadError::new(path, None, cause))?;
                Ok(Self::of_array(path, array, layout))
            }
            _ => Self::of_archive(path, file, layout),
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

    /// One `array` of readings that came from `path`.
    pub fn of_array(path: &Path, array: Array, layout: &Layout) -> Self {
        let is_dump = extension(path) == "bin" && matches!(array.values, Values::Bytes(_));
        Self {
            path: path.to_owned(),
            layout: Layout {
                bits: layout.bits.or(is_dump.then_some(BitSpelling::Bytes)),
                ..Layout::default()
            },
            source: Source::Memory(vec![Some(array)]),
            names: Vec::new(),
            used: Vec::new(),
        }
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
            .chain(layout.ignore.iter().filter(|name| !is_place(name)))
            .filter(|_| layout.labels.is_none() && !arrays.names.iter().any(|own| own == COLUMNS));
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
        self.rows_of(&Vec::from_iter(len))
    }

    /// The same where rows may have any of these `widths`, or any at all.
    pub(crate) fn rows_of(&mut self, widths: &[usize]) -> Result<Vec<Sample>, ReadError> {
        let array = self.main(Role::Readings, usize::MAX)?;
        let rows = match array.shape[..] {
            _ if widths.first() == Some(&array.len()) => 1,
            [rows, _, ..] if widths.is_empty() || widths.contains(&(array.len() / rows)) => rows,
            _ if widths.contains(&array.len()) => 1,
            _ if widths.is_empty() => {
                return Err(
                    self.error("the array has under two axes; it needs a row for each sample")
                );
            }
            ref shape => {
                let found = array.len() / shape.first().filter(|_| shape.len() > 1).unwrap_or(&1);
                return Err(self.error(format!(
                    "expected rows of {} values, found {found}",
                    widths[0]
                )));
            }
        };
        let spelling = array
            .spelling(rows, self.layout.bits)
            .map_err(|cause| self.error(cause))?;
        let masks = match spelling {
            BitSpelling::None => None,
            _ => self.playing(Role::Mask, usize::MAX)?,
        };
        // A profile's length tells bytes from bits.
        let is_packed = widths.first() == Some(&(8 * array.len() / rows));
        let spelling = if is_packed && spelling != BitSpelling::None {
            BitSpelling::Bytes
        } else {
            spelling
        };
        array
            .samples(rows, spelling, masks.as_ref())
            .map_err(|cause| self.error(cause))
    }

    /// The samples of one file among many. A file that `is_alone` in its subject's folder has a row for each.
    /// In any other, bits of any shape are one code.
    ///
    /// # Errors
    ///
    /// As [`readings`](Self::readings).
    pub fn own_readings(mut self, is_alone: bool) -> Result<Vec<Sample>, ReadError> {
        let array = self.main(Role::Readings, usize::MAX)?;
        let is_code = array
            .spelling(1, self.layout.bits)
            .map_err(|cause| self.error(cause))?
            != BitSpelling::None;
        let masks = self.playing(Role::Mask, usize::MAX)?.filter(|_| is_code);
        let rows = if array.shape.len() < 2 || is_code && !is_alone {
            1
        } else {
            array.shape[0]
        };
        let samples = array
            .spelling(rows, self.layout.bits)
            .map_err(String::from)
            .and_then(|own| array.samples(rows, own, masks.as_ref()));
        samples.map_err(|cause| self.error(cause))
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

    /// What the features are called, if an array `columns` says.
    ///
    /// # Errors
    ///
    /// As [`labels`](Self::labels).
    pub fn columns(&mut self) -> Result<Vec<String>, ReadError> {
        let Some(index) = self.names.iter().position(|own| own == COLUMNS) else {
            return Ok(Vec::new());
        };
        let array = self.read(index, MAX_ROWS)?;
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

    /// The side of each score, if an array of labels gives one for all.
    pub(super) fn sides(&mut self) -> Result<Option<Vec<Side>>, ReadError> {
        let Some(array) = self.playing(Role::Label, usize::MAX)? else {
            return Ok(None);
        };
        let side = |array: &Array, index| {
            array
                .number(index)
                .map_or_else(|| Side::of(&array.label(index)), Side::of_number)
        };
        let sides = self.column(&array, side)?;
        // Beside -1, a 0 is a third class.
        let has = |value| (0..array.len()).any(|index| array.number(index) == Some(value));
        Ok(sides
            .into_iter()
            .collect::<Option<_>>()
            .filter(|_| !(has(0.0) && has(-1.0))))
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
