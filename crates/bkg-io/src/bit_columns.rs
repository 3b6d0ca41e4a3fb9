//! How a table's row becomes a bit string. Stored keys depend on these rules.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use bkg_core::BitString;
use zeroize::Zeroizing;

use crate::number::{flag, is_value};
use crate::role::bare_name;
use crate::{BitSpelling, ReadError, Role, Row, Table, natural};

const KEEP_AS_TEXT: &str =
    "a spreadsheet must keep this column as text, and `Layout::bits` states another spelling";
/// Fewer numbers may be all 1 and -1, or all 1.0 and 0.0, and yet be features.
pub(crate) const MIN_SIGNS: usize = 16;
/// What may stand between binary digits, as when Python prints a list.
const SEPARATORS: [char; 5] = [' ', ',', '_', '[', ']'];

/// The columns of a table of bit strings: a code and perhaps a mask, each in one cell or with a
/// column for every bit.
#[derive(Debug)]
pub struct BitColumns {
    code: Vec<usize>,
    mask: Vec<usize>,
    /// Signs and bytes have a column each, and so do plain bits, whose spelling is `None`.
    spelling: BitSpelling,
}

impl BitColumns {
    /// The bit strings among `data`, the columns that are no labels, if the table has any. Where
    /// they must have `len` bits, that settles their spelling.
    ///
    /// # Errors
    ///
    /// If the spelling is in doubt, or there are mask columns for only some bits.
    pub fn find(
        table: &Table,
        data: &[usize],
        len: Option<usize>,
    ) -> Result<Option<Self>, ReadError> {
        let stated = table.layout().bits;
        if stated == Some(BitSpelling::None) {
            return Ok(None);
        }
        // A feature may be called `response` too.
        let holds_codes = |&column: &usize| {
            Role::Code.is_surely(&table.headers()[column])
                || table.layout().header_of(Role::Code).is_some()
                || table
                    .first_cells(column)
                    .all(|cell| cell.len() >= 16 && !cell.contains('.'))
        };
        let is_numbers = matches!(stated, Some(BitSpelling::Signs | BitSpelling::Bytes));
        if let Some(code) = table
            .playing(Role::Code)?
            .filter(|column| !is_numbers && holds_codes(column))
        {
            let first = table.first_cells(code).next().unwrap_or_default();
            let fits = |&spelling: &BitSpelling| {
                decode(first, spelling).is_ok_and(|bits| Some(bits.len()) == len)
            };
            let by_length = [BitSpelling::Hex, BitSpelling::Binary, BitSpelling::Base64]
                .into_iter()
                .find(fits);
            return Ok(Some(Self {
                code: vec![code],
                mask: table.playing(Role::Mask)?.into_iter().collect(),
                spelling: stated
                    .or(by_length)
                    .map_or_else(|| spelling(table, code), Ok)?,
            }));
        }
        // A stray column, of remarks or a temperature, is reported when it is read. It does not make the
        // others features.
        let count =
            |holds: &dyn Fn(usize) -> bool| data.iter().filter(|&&column| holds(column)).count();
        let all = |is: fn(&str) -> bool| count(&|column| table.first_cells(column).all(is));
        let flags = count(&|column| table.starts_with_flags(column));
        let numbers = count(&|column| {
            !table.starts_with_flags(column) && table.first_cells(column).any(is_value)
        });
        let are_bits = flags > 0 && 32 * numbers <= flags;
        let are_signs =
            !are_bits && data.len() >= MIN_SIGNS && all(|cell| sign(cell).is_some()) == data.len();
        let are_bytes =
            stated == Some(BitSpelling::Bytes) || !are_bits && len == Some(8 * data.len());
        if data.is_empty() || stated.is_none() && !(are_bits || are_signs || are_bytes) {
            return Ok(None);
        }
        let mut data = data.to_vec();
        data.sort_by(|&a, &b| natural(&table.headers()[a], &table.headers()[b]));
        let (mask, code): (Vec<_>, Vec<_>) = data
            .iter()
            .partition(|&&c| bare_name(&table.headers()[c]).0.starts_with("mask"));
        if !mask.is_empty() && mask.len() != code.len() {
            let cause = format!(
                "there are {} columns of bits, and {} of mask",
                code.len(),
                mask.len()
            );
            return Err(table.header_error(cause));
        }
        Ok(Some(Self {
            code,
            mask,
            spelling: match stated {
                _ if are_bytes => BitSpelling::Bytes,
                Some(BitSpelling::Signs) => BitSpelling::Signs,
                _ if are_signs => BitSpelling::Signs,
                _ => BitSpelling::None,
            },
        }))
    }

    /// The code's columns, then the mask's.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.code.iter().chain(&self.mask).copied()
    }

    /// The reading in `row`, which must have `len` bits if that is given. An empty mask cell means
    /// that every bit is valid.
    ///
    /// # Errors
    ///
    /// If a cell is misspelt, or the code or the mask has another length.
    pub fn reading(&self, row: &Row<'_>, len: Option<usize>) -> Result<BitString, ReadError> {
        let code = self.bits(row, &self.code)?;
        if let Some(Err(cause)) = len.map(|len| code.bytes_of(len)) {
            return Err(row.error(self.code[0], cause));
        }
        match self
            .mask
            .first()
            .filter(|&&mask| !row.text(mask).is_empty())
        {
            Some(&mask) => code
                .with_mask(&self.bits(row, &self.mask)?)
                .map_err(|cause| row.error(mask, cause)),
            None => Ok(code),
        }
    }

    fn bits(&self, row: &Row<'_>, columns: &[usize]) -> Result<BitString, ReadError> {
        let first = columns[0];
        let bits = match self.spelling {
            BitSpelling::Bytes => {
                let byte = |&column: &usize| {
                    u8::try_from(row.integer(column)?)
                        .map_err(|_| row.unexpected(column, "a byte, from 0 to 255"))
                };
                let bytes =
                    Zeroizing::new(columns.iter().map(byte).collect::<Result<Vec<_>, _>>()?);
                return BitString::from_bytes(&bytes).map_err(|cause| row.error(first, cause));
            }
            BitSpelling::Signs | BitSpelling::None => {
                let flag = |&column: &usize| match self.spelling {
                    BitSpelling::Signs => {
                        sign(row.text(column)).ok_or_else(|| row.unexpected(column, "1 or -1"))
                    }
                    _ => row.flag(column),
                };
                let flags = columns.iter().map(flag);
                let flags = flags.collect::<Result<_, _>>();
                Zeroizing::new(flags.map_err(|error| {
                    error.advising("If the column is not data, leave it out with `Layout::ignore`; if these are features, pass `Layout::bits = none`")
                })?)
            }
            spelling => {
                decode(row.text(first), spelling).map_err(|cause| row.error(first, cause))?
            }
        };
        BitString::from_bits(&bits).map_err(|cause| row.error(first, cause))
    }
}

/// -1 is a set bit.
fn sign(cell: &str) -> Option<bool> {
    let negative = cell.strip_prefix(['-', '−']);
    flag(negative.unwrap_or(cell))
        .filter(|&is_one| is_one)
        .map(|_| negative.is_some())
}

/// The spelling that the first codes show. Shares decide, so that one wrong character is reported
/// as such and does not make a table of another kind.
fn spelling(table: &Table, column: usize) -> Result<BitSpelling, ReadError> {
    let cells = table.first_cells(column);
    let count = |is_counted: fn(&char) -> bool| {
        let characters = cells
            .clone()
            .flat_map(str::chars)
            .filter(|c| !SEPARATORS.contains(c));
        characters.filter(is_counted).count()
    };
    let (all, digits) = (count(|_| true), count(char::is_ascii_digit));
    let doubt = |sign: &str| {
        let cause = format!(
            "the codes {sign}; state their spelling with `Layout::bits = hex`, binary or base64"
        );
        Err(table.header_error(cause))
    };
    if all == 0 || cells.clone().any(|cell| cell.starts_with("0x")) {
        Ok(BitSpelling::Hex)
    } else if 10 * count(|c| matches!(c, '0' | '1')) >= 9 * all {
        if all < 32 {
            doubt("are too short to tell hex from binary")
        } else {
            Ok(BitSpelling::Binary)
        }
    } else if 5 * count(char::is_ascii_hexdigit) < 3 * all {
        Ok(BitSpelling::Base64)
    } else if digits == all && all >= 32 {
        doubt("have only decimal digits, which is unlike hex")
    } else {
        Ok(BitSpelling::Hex)
    }
}

fn decode(text: &str, spelling: BitSpelling) -> Result<Zeroizing<Vec<bool>>, String> {
    let unpack = |digit: u32, width: u32| (0..width).rev().map(move |bit| digit >> bit & 1 == 1);
    let mut bits = Zeroizing::new(Vec::with_capacity(6 * text.len().min(BitString::MAX_LEN)));
    if spelling == BitSpelling::Base64 {
        let lenient =
            GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
        // Python prints bytes as b'...'.
        let text = text
            .strip_prefix("b'")
            .and_then(|rest| rest.strip_suffix('\''))
            .unwrap_or(text);
        let alphabet = if text.contains(['-', '_']) {
            base64::alphabet::URL_SAFE
        } else {
            base64::alphabet::STANDARD
        };
        let bytes = GeneralPurpose::new(&alphabet, lenient).decode(text);
        let bytes = Zeroizing::new(bytes.map_err(|_| format!("expected base64; {KEEP_AS_TEXT}"))?);
        bits.extend(bytes.iter().flat_map(|&byte| unpack(byte.into(), 8)));
        return Ok(bits);
    }
    let (name, prefix, width) = match spelling {
        BitSpelling::Binary => ("binary", "0b", 1),
        _ => ("hex", "0x", 4),
    };
    let digits = text.strip_prefix(prefix).unwrap_or(text).chars();
    for digit in digits.filter(|c| {
        if width == 1 {
            !SEPARATORS.contains(c)
        } else {
            *c != ' '
        }
    }) {
        let value = digit.to_digit(1 << width);
        let value = value
            .ok_or_else(|| format!("expected {name} digits, found {digit:?}; {KEEP_AS_TEXT}"))?;
        bits.extend(unpack(value, width));
    }
    Ok(bits)
}
