//! How figures are put into words.

use bkg_metrics::Rate;

use crate::CorpusSummary;

/// Stands for a figure that does not apply.
pub(crate) const NO_FIGURE: &str = "-";

pub(crate) fn bits(bits: Option<f64>) -> String {
    bits.map_or(NO_FIGURE.into(), |bits| format!("{bits:.1}"))
}

pub(crate) fn percent(share: f64) -> String {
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
pub(crate) fn measured(share: f64) -> String {
    match share > 0.0 {
        true => percent(share),
        false => "none seen".into(),
    }
}

pub(crate) fn interval(rate: Rate) -> String {
    match rate.count {
        0 => format!("under {}", percent(rate.high)),
        _ => format!("{} to {}", percent(rate.low), percent(rate.high)),
    }
}

/// `names`, cut short if there are many.
pub(crate) fn some_of<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 8;
    let hidden = names.len().saturating_sub(SHOWN);
    let shown = names.take(SHOWN).collect::<Vec<_>>().join(", ");
    match hidden {
        0 => shown,
        _ => format!("{shown} and {hidden} more"),
    }
}

/// One sentence per reason, from (name, reason) pairs: "`lead` some of the names: the reason."
pub(crate) fn by_reason<'a>(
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

impl CorpusSummary {
    /// The source, marked if it is simulated.
    pub(crate) fn label(&self) -> String {
        match self.simulated {
            true => format!("{} (simulated data)", self.source),
            false => self.source.clone(),
        }
    }

    /// What was read and what was left out, a sentence or two to an item.
    pub fn sentences(&self) -> Vec<String> {
        let semantic = self.semantic.as_ref().map(|name| format!(" of {name:?}"));
        let columns = some_of(self.columns.iter().map(String::as_str));
        let mut sentences = vec![format!(
            "Read {} subjects, {} genuine samples and {} forgeries{}{}{columns}.",
            self.subjects,
            self.genuine,
            self.forgeries,
            semantic.unwrap_or_default(),
            if columns.is_empty() { "" } else { ", using " },
        )];
        if self.simulated {
            sentences.push("The data is simulated: no figure here is a figure on people.".into());
        }
        let left_out = self.left_out.iter().map(|item| (&item.name, &item.reason));
        sentences.extend(by_reason("Left out", left_out));
        sentences.extend(self.notes.iter().cloned());
        sentences
            .iter()
            .map(|sentence| super::printable(sentence))
            .collect()
    }
}
