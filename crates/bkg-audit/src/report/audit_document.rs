//! An audit in words, for a reader who has not met the papers.

use super::{AuditReport, Cost, Finding, SchemeReport, Verdict};
use crate::document::phrases::{NO_FIGURE, bits, interval, measured, percent, some_of};
use crate::document::plot::{Axis, Plot, Style};
use crate::{Document, EnrollFrom, Privacy};

impl AuditReport {
    /// The report for people to read.
    pub fn document(&self) -> Document {
        let mut page = Document::on_corpus("Audit", &self.corpus);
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
                "Real bits: median",
                "FRR",
                "FAR",
            ],
            1,
            self.schemes.iter().map(SchemeReport::figures_row),
        );
        page.paragraph(
            "Real bits are log2 of the guesses that the cheapest attack on a person needs, when the \
             attacker holds their template, any second secret, and other people's samples. 0 bits is \
             the first guess. FRR is how often the owner is rejected, and FAR how often others get in.",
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
                        (verdict, Some(bits)) => format!("{verdict}: 2^{bits:.0} guesses"),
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
            text += &format!(", in {folds} folds, each scored with what was fitted on the others");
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

impl SchemeReport {
    /// The finding in a sentence.
    fn headline(&self) -> String {
        let (name, strength) = (&self.name, &self.strength);
        if self.enrolled == 0 {
            return format!("{name} enrolled nobody, so there is nothing to attack.");
        }
        let claim = match self.claimed_bits {
            Some(claimed) => format!("{name} claims {claimed:.0} bits."),
            None => format!("{name} claims no figure."),
        };
        let found = match (strength.min_bits, strength.median_bits) {
            (Some(least), Some(median)) => format!(
                "The median person's key costs an attacker {median:.1} bits, and the weakest {least:.1}"
            ),
            (Some(least), None) => format!(
                "Attacks found {} of {} keys, the weakest for {least:.1} bits",
                strength.within(f64::INFINITY),
                self.enrolled
            ),
            (None, _) => "No attack found a key".into(),
        };
        // `strength.first_guess` unites all the attacks' first guesses, which no one attacker makes.
        let first = self.best_first_guess;
        let first = (first > 0.0).then(|| {
            format!(
                "; one attack finds {} of keys at the first guess",
                percent(first)
            )
        });
        format!("{claim} {found}{}.", first.unwrap_or_default())
    }

    fn password_gain(&self) -> Option<String> {
        let gain = self.bits_added_to_password?;
        let forged = gain
            .median_bits_with_forgeries
            .zip(gain.min_bits_with_forgeries);
        let forged = forged
            .map(|(median, least)| format!(", or {median:.1} and {least:.1} against a forger"));
        Some(format!(
            "That is with the second secret known. Beside an unknown password, the lock adds an \
             estimated {:.1} bits for the median person and {:.1} for the weakest{}; fewer against a GPU.",
            gain.median_bits?,
            gain.min_bits?,
            forged.unwrap_or_default()
        ))
    }

    fn figures_row(&self) -> Vec<String> {
        let costs = [
            self.claimed_bits,
            self.strength.min_bits,
            self.strength.median_bits,
        ]
        .map(bits);
        let rates = [self.rates.frr, self.rates.far_random]
            .map(|rate| rate.map_or(NO_FIGURE.into(), |r| measured(r.value)));
        [self.name.clone()]
            .into_iter()
            .chain(costs)
            .chain(rates)
            .collect()
    }

    fn findings(&self) -> [(&'static str, &'static str, &Finding); 3] {
        let requirements = &self.requirements;
        [
            ("REQ-KR", "the key cannot be guessed", &requirements.kr),
            (
                "REQ-WBP",
                "the template hides the reading",
                &requirements.wbp,
            ),
            (
                "REQ-SBP",
                "it does so even if the key leaks",
                &requirements.sbp,
            ),
        ]
    }

    fn describe(&self, page: &mut Document) {
        page.list(self.findings().map(|(code, meaning, finding)| {
            let verdict = finding.verdict.to_string().to_uppercase();
            format!("{code} ({meaning}): {verdict}. {}", finding.evidence)
        }));
        let others = self
            .other_rates
            .iter()
            .map(|(name, rates)| (format!(", {name}"), rates));
        let rates = [(String::new(), &self.rates)]
            .into_iter()
            .chain(others)
            .flat_map(|(variant, rates)| {
                [
                    (format!("Owners rejected (FRR){variant}"), rates.frr),
                    (
                        format!("Others accepted (random FAR){variant}"),
                        rates.far_random,
                    ),
                    (
                        format!("Forgers accepted (skilled FAR){variant}"),
                        rates.far_skilled,
                    ),
                ]
            });
        page.table(
            &["Error", "Trials", "Rate", "95% interval over subjects"],
            1,
            rates.filter_map(|(name, figure)| {
                let rate = figure?;
                let count = format!("{} of {}", rate.count, rate.trials);
                Some(vec![name, count, measured(rate.value), interval(rate)])
            }),
        );
        self.describe_costs(page);
        let curves = self.attacks.iter();
        let curves =
            curves.map(|(name, cost)| (name.as_str(), cost.subjects.values().copied().collect()));
        page.plot(Plot::guessing(&self.name, self.claimed_bits, curves));
        if let Some(entropies) = &self.element_entropies {
            page.plot(Plot::entropies(&self.name, entropies));
        }
        self.describe_privacy(page);
        let mut by_reason = indexmap::IndexMap::<&str, Vec<&str>>::new();
        for (id, reason) in &self.enrolment_failures {
            by_reason.entry(reason).or_default().push(id);
        }
        let failures = by_reason.into_iter();
        let failures = failures
            .map(|(why, ids)| format!("Not enrolled, {}: {why}.", some_of(ids.into_iter())));
        page.list(failures.chain(self.notes.iter().cloned()));
    }

    fn describe_costs(&self, page: &mut Document) {
        let row = |name: &str, cost: &Cost| {
            vec![
                name.into(),
                format!("{} of {}", cost.within(f64::INFINITY), self.enrolled),
                bits(cost.min_bits),
                bits(cost.median_bits),
                percent(cost.first_guess),
                percent(cost.executed),
            ]
        };
        let attacks = self.attacks.iter().map(|(name, cost)| row(name, cost));
        let with_forgeries = self.strength_with_forgeries.iter();
        let cheapest = [row("cheapest without forgeries", &self.strength)];
        page.table(
            &[
                "Attack on the key",
                "Keys priced",
                "Weakest (bits)",
                "Median (bits)",
                "First guess",
                "Executed",
            ],
            1,
            attacks
                .chain(cheapest)
                .chain(with_forgeries.map(|c| row("cheapest with forgeries", c))),
        );
        let mut text =
            String::from("Executed: the search really reached the key. Other costs are estimates.");
        for (name, cost) in self
            .attacks
            .iter()
            .filter(|(_, cost)| !cost.models.is_empty())
        {
            let models = cost
                .models
                .iter()
                .map(|(model, count)| format!("{model} for {count}"));
            text += &format!(
                " Model of {name}: {}.",
                models.collect::<Vec<_>>().join(", ")
            );
        }
        if let (Some(work), Some(median)) = (self.honest_work_bits, self.strength.median_bits)
            && work > 0.0
        {
            text += &format!(
                " The owner makes up to 2^{work:.1} guesses too, so the median margin over the \
                 owner's own work is {:.1} bits.",
                median - work
            );
        }
        page.paragraph(text);
    }

    fn describe_privacy(&self, page: &mut Document) {
        let rows = self.privacy.iter().map(|(name, result)| {
            let holds = match result.requirement {
                Privacy::Weak => "template",
                Privacy::Strong => "template, key",
            };
            let outcome = match (result.p_value, result.succeeded) {
                (None, _) => "too few to test",
                (_, true) => "succeeded",
                (_, false) => "failed",
            };
            vec![
                name.clone(),
                holds.into(),
                outcome.into(),
                result
                    .effect
                    .map_or(NO_FIGURE.into(), |effect| format!("{effect:.2}")),
                result
                    .p_value
                    .map_or(NO_FIGURE.into(), |p| format!("{p:.4}")),
            ]
        });
        page.table(
            &[
                "Attack on privacy",
                "Holds",
                "Outcome",
                "Effect (0 is chance, 1 always)",
                "p",
            ],
            3,
            rows,
        );
        page.list(self.privacy.iter().filter(|(_, result)| result.succeeded).filter_map(|(name, result)| {
            let (d_sys, shuffled) = (result.d_sys?, result.shuffled_d_sys?);
            let linked = result.mated_linked.zip(result.non_mated_linked).map(|(mated, others)| {
                format!(
                    " It links {} of {} pairs of templates with one owner, and {} of {} with two.",
                    mated.count, mated.trials, others.count, others.trials
                )
            });
            Some(format!(
                "{name} has linkability D_sys {d_sys:.2}, against {shuffled:.2} with shuffled labels.{}",
                linked.unwrap_or_default()
            ))
        }));
    }
}
