/// The arithmetic mean, or NaN for no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let add = |(sum, count): (f64, f64), value| (sum + value, count + 1.0);
    let (sum, count) = values.into_iter().fold((0.0, 0.0), add);
    sum / count
}

/// The median, or NaN for no values. Infinite values sort last.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    match values.len() {
        0 => f64::NAN,
        len => values[(len - 1) / 2].midpoint(values[len / 2]),
    }
}

/// The mean of each column of `rows`, as far as the shortest row goes.
pub fn column_means(rows: &[impl AsRef<[f64]>]) -> Vec<f64> {
    let width = rows.iter().map(|row| row.as_ref().len()).min().unwrap_or(0);
    let column_mean = |column| mean(rows.iter().map(|row| row.as_ref()[column]));
    (0..width).map(column_mean).collect()
}
