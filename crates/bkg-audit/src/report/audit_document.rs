//! An audit in words, for a reader who has not met the papers.

use super::{AuditReport, SchemeReport, Verdict};
use crate::report::document_on;
use crate::{Document, EnrollFrom};
use bkg_report::{Axis, Plot, Style};

impl AuditReport {
    /// The report for people to read.
    pub fn document(&self) -> Document {
        let mut page = document_on("Audit", &self.corpus);
        for scheme in &self.schemes {
            let frr = scheme.rates.frr.map(|frr| {
                format!(
                    "It rejected the owner in {} of {} attempts.",
                    frr.count, frr.trials
                )
            });
            let addenda = [scheme.password_gain(), frr, scheme.warning.clone()]
                .into_iter()
                .flatten();
            page.paragraph(
                [scheme.headline()]
                    .into_iter()
                    .chain(addenda)
                    .collect::<Vec<_>>()
                    .join(" "),
            );
        }
        page.table(
            &[
                "Scheme",
                "Claimed bits",
                "Real bits: weakest",
                "Basis",
                "Real bits: median",
                "Basis",
                "FRR",
                "FAR",
            ],
            1,
            self.schemes.iter().map(SchemeReport::figures_row),
        );
        page.paragraph(
            "Real bits are log2 of the guesses that the cheapest attack on a person needs, when the \
             attacker holds their template, any second secret, and other people's samples. 0 bits is \
             the first guess. A cost is executed if a search reached the key, measured if impostors \
             were seen to get in at that rate, and extrapolated if it lies past both. FRR is how often the owner is rejected, and FAR how often others get in.",
        );
        page.table(
            &[
                "Scheme",
                "Key cannot be guessed (REQ-KR)",
                "Template hides the reading (REQ-WBP)",
                "Even with the key (REQ-SBP)",
            ],
            4,
            self.schemes.iter().map(|scheme| {
                let verdicts = scheme.findings().map(|(.., finding)| {
                    match (finding.verdict, finding.search_bits) {
                        (verdict, Some(bits)) if finding.needs_forgeries => {
                            format!("{verdict}: 2^{bits:.1} with forgeries")
                        }
                        (verdict, Some(bits)) => format!("{verdict}: 2^{bits:.1} guesses"),
                        (Verdict::Broken, None) => "broken: no search".into(),
                        (verdict, None) => verdict.to_string(),
                    }
                });
                [scheme.name.clone()].into_iter().chain(verdicts).collect()
            }),
        );
        page.list(
            self.skipped
                .iter()
                .map(|(name, why)| format!("{name} was skipped: {why}.")),
        );
        page.plot(self.claims_plot());
        for scheme in &self.schemes {
            page.heading(&scheme.name);
            self.describe_setting(scheme, &mut page);
            scheme.describe(&mut page);
        }
        page
    }

    fn claims_plot(&self) -> Plot {
        let mut plot = Plot::new(
            "claimed-and-measured".into(),
            "Claimed and measured strength".into(),
            "What each scheme claims, beside what the cheapest attack pays without forgeries. A \
             bar with no number is a figure that does not apply.",
            Style::Bars,
            Axis::categories(
                "Scheme",
                self.schemes.iter().map(|s| s.name.clone()).collect(),
            ),
            Axis::linear("Strength (bits)"),
        );
        let mut bars = |name, of: fn(&SchemeReport) -> Option<f64>| {
            let places = (0..).map(f64::from).zip(&self.schemes);
            plot.series(
                name,
                places.filter_map(|(place, scheme)| Some((place, of(scheme)?))),
            );
        };
        bars("claimed", |scheme| scheme.claimed_bits);
        bars("median person", |scheme| scheme.strength.median_bits);
        bars("weakest person", |scheme| scheme.strength.min_bits);
        plot
    }

    fn describe_setting(&self, scheme: &SchemeReport, page: &mut Document) {
        let all = scheme.enrolled + scheme.failed_to_enroll;
        let mut text = format!("{} of {all} subjects enrolled", scheme.enrolled);
        if let Some(count) = scheme.enrolment_samples {
            text += &match self.protocol.enroll_from {
                EnrollFrom::First => format!(" on the first {count} of their samples"),
                EnrollFrom::Spread => format!(
                    " on {count} of their samples, spread over the sessions (which flatters the error rates)"
                ),
            };
            let folds = self.protocol.folds.min(all);
            text += &match &scheme.profile {
                Some(source) => format!(
                    ", with the profile of {source:?} as it is. The attacker learns from the other {} of {folds} folds",
                    folds - 1
                ),
                None => {
                    format!(", in {folds} folds, each scored with what was fitted on the others")
                }
            };
        }
        if let Some(tolerance) = scheme.tolerance {
            text += &format!(". Median tolerance: {tolerance:.2}");
        }
        if let Some(bytes) = scheme.template_bytes {
            text += &format!(". Largest template: {bytes} bytes");
        }
        let trials = scheme.trials;
        page.paragraph(format!(
            "{text}. Trials: {} executed, {} predicted. Searches ran for up to 2^{} guesses.",
            trials.executed, trials.predicted, self.protocol.search_bits
        ));
    }
}
