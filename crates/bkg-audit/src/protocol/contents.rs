//! A template of any type as plain numbers, for attacks that do not know what they mean.

use std::io;

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

/// Of a long template, so many values are kept from each end.
const END_LEN: usize = 4096;
/// A larger template is read as its encoding, since walking through it would be slow.
const MAX_WALKED_BYTES: usize = 256 << 10;
/// A list of at least so many zeros and ones is a bit string.
const MIN_BITS: usize = 16;
const MAX_NUMBERS_PER_VALUE: usize = 4;

/// What a template or key holds, in order.
#[derive(Default)]
pub(crate) struct Contents {
    /// The length of the whole, in numbers.
    pub(crate) len: usize,
    /// Every number, flag and byte.
    pub(crate) numbers: Vec<f64>,
    /// The bytes again, since those may be packed bits.
    pub(crate) bytes: Vec<u8>,
    /// Its lists of zeros and ones, packed, so that a template leaks the same however it spells its bits.
    /// They end the numbers and the bytes too.
    pub(crate) packed: Vec<u8>,
}

impl Contents {
    pub(crate) fn of_template(template: &impl Serialize, encoded: &[u8]) -> Self {
        let mut all = Self::default();
        let is_walked = encoded.len() <= MAX_WALKED_BYTES
            && template
                .serialize(&mut Serializer::with_formatter(
                    io::sink(),
                    Collector(&mut all, Vec::new()),
                ))
                .is_ok();
        all.numbers
            .extend(all.packed.iter().copied().map(f64::from));
        all.bytes.extend(&all.packed);
        match is_walked {
            true => Self {
                len: all.numbers.len(),
                numbers: ends(&all.numbers),
                bytes: ends(&all.bytes),
                packed: all.packed,
            },
            false => Self::of_bytes(encoded),
        }
    }

    /// Whether a regression on fixed places could read it: all of it is kept, and it has not so many
    /// more numbers than a reading of `reading_len` that they must be a matrix, to be applied and not read.
    pub(crate) fn is_legible(&self, reading_len: usize) -> bool {
        let real = self.numbers.len().saturating_sub(self.bytes.len());
        self.len == self.numbers.len() && real <= MAX_NUMBERS_PER_VALUE * reading_len
    }

    pub(crate) fn of_bytes(all: &[u8]) -> Self {
        let bytes = ends(all);
        Self {
            len: all.len(),
            numbers: bytes.iter().copied().map(f64::from).collect(),
            bytes,
            packed: Vec::new(),
        }
    }
}

/// The bytes, most significant bit first, if `values` are a bit string.
pub(crate) fn packed(values: &[f64]) -> Option<Vec<u8>> {
    let byte = |bits: &[f64]| {
        (bits.iter().zip((0..8).rev()))
            .map(|(&bit, place)| (bit as u8) << place)
            .sum()
    };
    let is_bits =
        values.len() >= MIN_BITS && values.iter().all(|&value| value == 0.0 || value == 1.0);
    is_bits.then(|| values.chunks(8).map(byte).collect())
}

fn ends<T: Copy>(values: &[T]) -> Vec<T> {
    let (head, rest) = values.split_at(values.len().min(END_LEN));
    [head, &rest[rest.len().saturating_sub(END_LEN)..]].concat()
}

/// Hears each value that a JSON writer would print, and keeps where each open list began.
struct Collector<'a>(&'a mut Contents, Vec<usize>);

macro_rules! collect_numbers {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<W: ?Sized + io::Write>(&mut self, _: &mut W, value: $type) -> io::Result<()> {
            self.0.numbers.push(value as f64);
            Ok(())
        }
    )*};
}

impl Formatter for Collector<'_> {
    collect_numbers!(
        write_i8: i8, write_i16: i16, write_i32: i32, write_i64: i64, write_i128: i128,
        write_u16: u16, write_u32: u32, write_u64: u64, write_u128: u128, write_f32: f32, write_f64: f64
    );

    fn begin_array<W: ?Sized + io::Write>(&mut self, _: &mut W) -> io::Result<()> {
        self.1.push(self.0.numbers.len());
        Ok(())
    }

    fn end_array<W: ?Sized + io::Write>(&mut self, _: &mut W) -> io::Result<()> {
        let list = self.1.pop().map(|start| &self.0.numbers[start..]);
        if let Some(bytes) = list.and_then(packed) {
            self.0.packed.extend(bytes);
            // The lists around this one would pack it again.
            self.1.fill(self.0.numbers.len());
        }
        Ok(())
    }

    fn write_u8<W: ?Sized + io::Write>(&mut self, sink: &mut W, value: u8) -> io::Result<()> {
        self.0.bytes.push(value);
        self.write_u16(sink, value.into())
    }

    fn write_bool<W: ?Sized + io::Write>(&mut self, sink: &mut W, value: bool) -> io::Result<()> {
        self.write_u16(sink, value.into())
    }

    fn write_null<W: ?Sized + io::Write>(&mut self, sink: &mut W) -> io::Result<()> {
        self.write_u16(sink, 0)
    }

    fn write_string_fragment<W: ?Sized + io::Write>(
        &mut self,
        sink: &mut W,
        text: &str,
    ) -> io::Result<()> {
        text.bytes().try_for_each(|byte| self.write_u8(sink, byte))
    }
}
