//! How figures are put into words.

/// Stands for a figure that does not apply.
pub const NO_FIGURE: &str = "-";

/// A figure to one decimal.
pub fn bits(bits: Option<f64>) -> String {
    bits.map_or(NO_FIGURE.into(), |bits| format!("{bits:.1}"))
}

/// A share in percent, to one decimal or two significant digits.
pub fn percent(share: f64) -> String {
    if share > 0.0 && share < 1e-6 {
        return "under 0.0001%".into();
    }
    // A small rate keeps two significant digits.
    let decimals = if share > 0.0 {
        (-1.0 - share.log10().floor()).clamp(1.0, 6.0) as usize
    } else {
        1
    };
    format!("{:.decimals$}%", 100.0 * share)
}

/// No errors in some trials is a bound, not "0%".
pub fn measured(share: f64) -> String {
    match share > 0.0 {
        true => percent(share),
        false => "none seen".into(),
    }
}

/// `names`, cut short if there are many.
pub fn some_of<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 8;
    let hidden = names.len().saturating_sub(SHOWN);
    let shown = names.take(SHOWN).collect::<Vec<_>>().join(", ");
    match hidden {
        0 => shown,
        _ => format!("{shown} and {hidden} more"),
    }
}

/// One sentence per reason, from (name, reason) pairs: "`lead` some of the names: the reason."
pub fn by_reason<'a>(
    lead: &str,
    pairs: impl Iterator<Item = (&'a String, &'a String)>,
) -> Vec<String> {
    let mut groups = indexmap::IndexMap::<&str, Vec<&str>>::new();
    for (name, reason) in pairs {
        groups.entry(reason).or_default().push(name);
    }
    let sentence =
        |(why, names): (&str, Vec<&str>)| format!("{lead} {}: {why}.", some_of(names.into_iter()));
    groups.into_iter().map(sentence).collect()
}

/// `text` with control characters replaced: a name from a file must not be a control sequence in a terminal, or invalid in XML.
pub fn printable(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}
