use std::io::{self, Write};

/// Writes CSV in which text stays text: a cell that a spreadsheet would run as a formula gets a
/// leading apostrophe.
pub struct CsvWriter<W: Write>(csv::Writer<W>);

impl<W: Write> CsvWriter<W> {
    /// Starts a table with `header`.
    ///
    /// # Errors
    ///
    /// If the sink cannot be written.
    pub fn new<'a>(sink: W, header: impl IntoIterator<Item = &'a str>) -> io::Result<Self> {
        let mut writer = Self(csv::Writer::from_writer(sink));
        writer.row(&header.into_iter().collect::<Vec<_>>(), [])?;
        Ok(writer)
    }

    /// Writes `labels`, then `figures`. A missing figure is an empty cell.
    ///
    /// # Errors
    ///
    /// If the sink cannot be written, or the row is not as long as the header.
    pub fn row(
        &mut self,
        labels: &[&str],
        figures: impl IntoIterator<Item = Option<f64>>,
    ) -> io::Result<()> {
        self.row_with(labels, figures, None)
    }

    /// The same, with a `remark` of our own after the figures.
    pub(crate) fn row_with(
        &mut self,
        labels: &[&str],
        figures: impl IntoIterator<Item = Option<f64>>,
        remark: Option<&'static str>,
    ) -> io::Result<()> {
        let labels = labels.iter().map(|label| {
            match label
                .trim_start_matches(' ')
                .starts_with(['=', '+', '-', '@', '\t', '\r', '\n'])
            {
                true => format!("'{label}"),
                false => (*label).to_owned(),
            }
        });
        let figures = figures
            .into_iter()
            .map(|f| f.map(|f| f.to_string()).unwrap_or_default());
        // The csv crate's own conversion would hide a closed pipe's error kind.
        self.0
            .write_record(labels.chain(figures).chain(remark.map(String::from)))
            .map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(error) => error,
                _ => io::Error::other("a row is not as long as the header"),
            })
    }

    /// Flushes the table.
    ///
    /// # Errors
    ///
    /// If the sink cannot be written.
    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_stays_text_and_a_negative_figure_stays_a_number() {
        let mut bytes = Vec::new();
        let mut writer = CsvWriter::new(&mut bytes, ["name", "a", "b"]).unwrap();
        writer.row(&["=1+1"], [Some(-2.5), None]).unwrap();
        writer.finish().unwrap();
        assert_eq!(bytes, b"name,a,b\n'=1+1,-2.5,\n");
    }
}
