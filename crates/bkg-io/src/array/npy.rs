//! One NumPy array, within the limit on a table's size.

use std::io::{self, BufReader, Read};

use npyz::{DType, Deserialize, NpyFile, Order, TypeChar};
use zeroize::{Zeroize, Zeroizing};

use crate::MAX_TABLE_BYTES;

/// NumPy writes the header of a plain array in at most 128 bytes, or a few more for many axes.
const MAX_HEADER_BYTES: usize = 512;

/// One array of any shape.
pub struct Array {
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// In C order, whichever a file has: the last axis runs fastest.
    pub values: Values,
}

/// An array's values. They are wiped on drop.
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it")]
pub enum Values {
    Floats(Zeroizing<Vec<f64>>),
    Integers(Zeroizing<Vec<i64>>),
    Unsigned(Zeroizing<Vec<u64>>),
    Bytes(Zeroizing<Vec<u8>>),
    Flags(Zeroizing<Vec<bool>>),
    Text(Zeroizing<Vec<String>>),
}

impl Array {
    /// Reads an array that is said to take `size` bytes, and may have at `most` values.
    pub(super) fn read(source: impl Read, size: u64, most: usize) -> io::Result<Self> {
        let mut source = BufReader::new(source);
        let mut start = Zeroizing::new(Vec::with_capacity(MAX_HEADER_BYTES));
        source
            .by_ref()
            .take(MAX_HEADER_BYTES as u64)
            .read_to_end(&mut start)?;
        check_header(&start)?;
        let file = NpyFile::new(start.as_slice().chain(source)).map_err(|_| damaged())?;
        let DType::Plain(kind) = file.dtype() else {
            return Err(damaged());
        };
        let Some(width) = kind.num_bytes().filter(|_| !kind.uses_pickled_array()) else {
            return Err(io::Error::other(
                "it holds Python objects, which are a pickle and are never loaded; save it again \
                 with .astype(str) for names, or numpy.stack for rows",
            ));
        };
        let held = match kind.type_char() {
            TypeChar::Bool | TypeChar::Uint if width == 1 => 1,
            TypeChar::ByteStr | TypeChar::UnicodeStr => width as u64 + 64,
            _ => 8,
        };
        if file.len().saturating_mul(held).max(held) > MAX_TABLE_BYTES {
            return Err(io::Error::other(
                "it is over the limit of 1 GiB for a table, at 8 bytes to a number",
            ));
        }
        if file.len() > most as u64 {
            return Err(io::Error::other("it is over the limit of 1,000,000 rows"));
        }
        if file.len() == 0 {
            return Err(io::Error::other("it is empty"));
        }
        if file.len() * width as u64 > size {
            return Err(truncated());
        }
        let shape = file.shape().iter().map(|&len| len as usize).collect();
        let values = match (kind.type_char(), width) {
            (TypeChar::Bool, _) => Values::Flags(values(file, |flag: bool| flag)?),
            (TypeChar::Float, 2) => Values::Floats(values(file, npyz::half::f16::to_f64)?),
            (TypeChar::Float, 4) => Values::Floats(values::<f32, _>(file, f64::from)?),
            (TypeChar::Float, 8) => Values::Floats(values::<f64, _>(file, f64::from)?),
            (TypeChar::Int, 1) => Values::Integers(values::<i8, _>(file, i64::from)?),
            (TypeChar::Int, 2) => Values::Integers(values::<i16, _>(file, i64::from)?),
            (TypeChar::Int, 4) => Values::Integers(values::<i32, _>(file, i64::from)?),
            (TypeChar::Int, 8) => Values::Integers(values::<i64, _>(file, i64::from)?),
            (TypeChar::Uint, 1) => Values::Bytes(values::<u8, _>(file, u8::from)?),
            (TypeChar::Uint, 2) => Values::Unsigned(values::<u16, _>(file, u64::from)?),
            (TypeChar::Uint, 4) => Values::Unsigned(values::<u32, _>(file, u64::from)?),
            (TypeChar::Uint, 8) => Values::Unsigned(values::<u64, _>(file, u64::from)?),
            (TypeChar::UnicodeStr, _) => Values::Text(values(file, |text: String| text)?),
            (TypeChar::ByteStr, _) => Values::Text(values(file, |bytes: Vec<u8>| label(&bytes))?),
            _ => {
                return Err(io::Error::other(format!(
                    "its type {kind} is not one of real numbers, booleans or text"
                )));
            }
        };
        Ok(Self { shape, values })
    }

    /// How many values there are.
    pub(super) fn len(&self) -> usize {
        match &self.values {
            Values::Floats(values) => values.len(),
            Values::Integers(values) => values.len(),
            Values::Unsigned(values) => values.len(),
            Values::Bytes(values) => values.len(),
            Values::Flags(values) => values.len(),
            Values::Text(values) => values.len(),
        }
    }

    pub(super) fn is_whole(&self) -> bool {
        let len = self
            .shape
            .iter()
            .try_fold(1, |len: usize, &axis| len.checked_mul(axis));
        self.len() > 0 && len == Some(self.len())
    }

    /// A value as a number. Text is none.
    pub(super) fn number(&self, index: usize) -> Option<f64> {
        Some(match &self.values {
            Values::Floats(values) => values[index],
            Values::Integers(values) => values[index] as f64,
            Values::Unsigned(values) => values[index] as f64,
            Values::Bytes(values) => values[index].into(),
            Values::Flags(values) => u8::from(values[index]).into(),
            Values::Text(_) => return None,
        })
    }

    /// A value as a name.
    pub(super) fn label(&self, index: usize) -> String {
        match &self.values {
            Values::Text(values) => label(values[index].as_bytes()),
            Values::Integers(values) => values[index].to_string(),
            Values::Unsigned(values) => values[index].to_string(),
            _ => self
                .number(index)
                .map(|number| number.to_string())
                .unwrap_or_default(),
        }
    }
}

fn label(bytes: &[u8]) -> String {
    crate::records::label(bytes).trim().into()
}

/// The header's parser allocates what the file asks for, takes time that doubles with each nested
/// bracket, and multiplies the axes unchecked. So only a plain header reaches it.
fn check_header(start: &[u8]) -> io::Result<()> {
    let header = match start.strip_prefix(b"\x93NUMPY") {
        Some([1, 0, a, b, rest @ ..]) => rest.get(..u16::from_le_bytes([*a, *b]).into()),
        Some([2 | 3, 0, a, b, 0, 0, rest @ ..]) => rest.get(..u16::from_le_bytes([*a, *b]).into()),
        _ => {
            return Err(io::Error::other(
                "this is no NumPy array; write one with numpy.save",
            ));
        }
    };
    let header = header.unwrap_or(start);
    let count = |wanted: u8| header.iter().filter(|&&byte| byte == wanted).count();
    if count(b'[') > 0 {
        return Err(io::Error::other(
            "it has named fields; save each as an array of its own, with numpy.savez",
        ));
    }
    if header.len() == start.len() || [count(b'{'), count(b'('), count(b':')] != [1, 1, 3] {
        return Err(damaged());
    }
    let shape = header
        .split(|byte| b"()".contains(byte))
        .nth(1)
        .unwrap_or_default();
    match shape
        .iter()
        .filter(|byte| byte.is_ascii_alphanumeric())
        .count()
    {
        ..=15 => Ok(()),
        _ => Err(io::Error::other(
            "it is over the limit of 1 GiB for a table",
        )),
    }
}

fn values<T: Deserialize, U: Clone + Default + Zeroize>(
    file: NpyFile<impl Read>,
    convert: impl Fn(T) -> U,
) -> io::Result<Zeroizing<Vec<U>>> {
    // The file's axes, fastest first, each with its length and its stride in C order.
    let mut len = 1;
    let axes = file.shape().iter().rev().map(|&axis| {
        len *= axis as usize;
        (axis as usize, len / axis as usize)
    });
    let mut axes: Vec<_> = axes.collect();
    let is_fortran = file.order() == Order::Fortran;
    axes.reverse();
    let place = |mut index: usize| {
        let along = |&(axis, stride): &(usize, usize)| {
            let coordinate = index % axis;
            index /= axis;
            coordinate * stride
        };
        axes.iter().map(along).sum()
    };
    let mut values = Zeroizing::new(Vec::new());
    values
        .try_reserve_exact(len)
        .map_err(|_| io::Error::other("there is not enough memory for it"))?;
    values.resize(len, U::default());
    for (index, value) in file.data().map_err(|_| damaged())?.enumerate() {
        let value = value.map_err(|cause| match cause.kind() {
            io::ErrorKind::UnexpectedEof => truncated(),
            _ => damaged(),
        })?;
        values[if is_fortran { place(index) } else { index }] = convert(value);
    }
    Ok(values)
}

fn damaged() -> io::Error {
    io::Error::other("the array is damaged")
}

fn truncated() -> io::Error {
    io::Error::other("the array is truncated")
}
