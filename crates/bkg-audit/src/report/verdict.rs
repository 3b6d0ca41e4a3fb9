use std::fmt;

use bkg_metrics::Rate;
use indexmap::IndexMap;
use serde::Serialize;

use super::cost::Found;
use super::{AttackScores, Cost, PrivacyResult};
use crate::{AuditError, Privacy, Protocol};

/// The three requirements of Ballard, Kamara and Reiter. Each verdict assumes that the attacker
/// knows any second secret.
#[derive(Clone, Debug, Serialize)]
pub struct Requirements {
    /// Key randomness: the template and the population do not give the key. Only guessing is
    /// tested, not that a key looks random.
    pub kr: Finding,
    /// Weak biometric privacy: they tell nothing about the reading.
    pub wbp: Finding,
    /// Strong biometric privacy: nor do they with the key. Never better than `wbp`.
    pub sbp: Finding,
}

/// A verdict with its grounds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The verdict.
    pub verdict: Verdict,
    /// log2 of the guesses that the weakest subject cost, if the verdict rests on a search.
    pub search_bits: Option<f64>,
    /// The attack, its cost and the share of subjects that it beats.
    pub evidence: String,
}

/// How a requirement fared, worst first. An audit never says "secure".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// An attack wins against some subject within the floor.
    Broken,
    /// One wins within 2^80 guesses.
    Weak,
    /// No attack applies.
    NotTested,
    /// Attacks ran, and none won.
    NoAttackFound,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Broken => "broken",
            Self::Weak => "weak",
            Self::NotTested => "not tested",
            Self::NoAttackFound => "no attack found",
        })
    }
}

/// All that the verdicts rest on.
pub(super) struct Evidence<'a> {
    pub(super) ids: &'a [String],
    pub(super) attacks: &'a [AttackScores],
    pub(super) privacy: &'a IndexMap<String, PrivacyResult>,
    pub(super) floor_bits: f64,
}

impl Evidence<'_> {
    pub(super) fn requirements(&self) -> Result<Requirements, AuditError> {
        let ran = self.attacks.iter().filter(|attack| attack.ran());
        let kr = match self.search("finds the key", |_| true)? {
            Some(finding) => finding,
            None => no_win(
                ran.map(|attack| attack.name),
                "No attack on the key applies.",
            ),
        };
        Ok(Requirements {
            kr,
            wbp: self.privacy(Privacy::Weak)?,
            sbp: self.privacy(Privacy::Strong)?,
        })
    }

    /// An attack on weak privacy counts against strong privacy too.
    fn privacy(&self, requirement: Privacy) -> Result<Finding, AuditError> {
        let applies = |result: &PrivacyResult| {
            result.p_value.is_some() && [Privacy::Weak, requirement].contains(&result.requirement)
        };
        let tested = || self.privacy.iter().filter(|(_, result)| applies(result));
        let won = tested().filter(|(_, result)| result.succeeded);
        let merit = |r: &PrivacyResult| (r.requirement == requirement, r.effect.unwrap_or(0.0));
        let best = won.reduce(|a, b| if merit(b.1) > merit(a.1) { b } else { a });
        if let Some((name, result)) = best {
            return Ok(leak(name, result));
        }
        if self.privacy.is_empty() {
            return Ok(no_win(
                [].into_iter(),
                "There are no templates or readings to attack.",
            ));
        }
        let mut free = no_win(
            tested().map(|(name, _)| name.as_str()),
            "Attacks that need no search take at least 20 enrolled subjects, and folds that \
             allow 10,000 distinct shuffles; with 20 to 23 subjects, use 5 folds.",
        );
        if free.verdict == Verdict::NoAttackFound {
            free.evidence = format!(
                "Nothing was found to leak without a search. {}",
                free.evidence
            );
        }
        Ok(
            match self.search("locates the reading", |hit| hit.reveals_reading)? {
                Some(search) => Finding {
                    evidence: format!("It takes a search: {} {}", search.evidence, free.evidence),
                    ..search
                },
                None => free,
            },
        )
    }

    /// The search that beats most subjects at the worst verdict that any earns. One that needs no
    /// forgeries is preferred.
    fn search(
        &self,
        wins_by: &str,
        counts: fn(&Found) -> bool,
    ) -> Result<Option<Finding>, AuditError> {
        let costs = self.attacks.iter().map(|attack| {
            let hits: Vec<_> = attack
                .hits()
                .into_iter()
                .map(|h| h.filter(counts))
                .collect();
            (attack, Cost::new(self.ids, &hits))
        });
        let costs: Vec<_> = costs.collect();
        let limits = [
            (Verdict::Broken, self.floor_bits),
            (Verdict::Weak, Protocol::WEAK_BITS),
        ];
        for (verdict, limit) in limits {
            let merit = |(attack, cost): &(&AttackScores, Cost)| {
                let median = cost.median_bits.unwrap_or(f64::INFINITY);
                (
                    !attack.uses_forgeries,
                    cost.within(limit),
                    cost.executed,
                    -median,
                )
            };
            let winners = costs.iter().filter(|(_, cost)| cost.within(limit) > 0);
            let best = winners.reduce(|a, b| if merit(b) > merit(a) { b } else { a });
            let Some((attack, cost)) = best else { continue };
            let beaten = Rate::new(cost.within(limit) as u64, self.ids.len() as u64)?;
            let median = cost
                .median_bits
                .map(|bits| format!(" and the median 2^{bits:.1}"));
            let evidence = format!(
                "{} {wins_by} within 2^{limit} guesses for {} of {} subjects, {beaten}. The \
                 weakest takes 2^{:.1}{}; {:.0} of the searches ran to the end, and any other \
                 cost is an estimate.",
                attack.name,
                beaten.count,
                beaten.trials,
                cost.min_bits.unwrap_or(limit),
                median.unwrap_or_default(),
                cost.executed * self.ids.len() as f64,
            );
            return Ok(Some(Finding {
                verdict,
                search_bits: cost.min_bits,
                evidence,
            }));
        }
        Ok(None)
    }
}

fn leak(name: &str, result: &PrivacyResult) -> Finding {
    let holding = match result.requirement {
        Privacy::Weak => "the template alone",
        Privacy::Strong => "the template and the key",
    };
    let singled_out = result.singled_out.zip(result.chance).map(|(rate, chance)| {
        format!(
            " It singles out {} of {} subjects within their fold, {rate}, where chance gives {:.0}%.",
            rate.count,
            rate.trials,
            100.0 * chance
        )
    });
    let exact = result.exact.filter(|exact| exact.count > 0);
    let exact = exact.map(|exact| format!(" Its answer is exact for {}.", exact.count));
    Finding {
        verdict: Verdict::Broken,
        search_bits: None,
        evidence: format!(
            "{name} learns about the reading from {holding}, with no search (effect {:.2}, p = {:.4}).{}{}",
            result.effect.unwrap_or(0.0),
            result.p_value.unwrap_or(1.0),
            singled_out.unwrap_or_default(),
            exact.unwrap_or_default(),
        ),
    }
}

fn no_win<'a>(tried: impl Iterator<Item = &'a str>, why_untested: &str) -> Finding {
    match tried.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => Finding {
            verdict: Verdict::NotTested,
            search_bits: None,
            evidence: why_untested.into(),
        },
        tried => Finding {
            verdict: Verdict::NoAttackFound,
            search_bits: None,
            evidence: format!("These ran and did not win: {tried}."),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::Score;

    fn verdicts(score: Score, leaks: Option<Privacy>) -> [Verdict; 3] {
        let attack = AttackScores {
            name: "attack",
            uses_forgeries: false,
            scores: vec![Score::Inapplicable("why".into()), score],
        };
        let result = |requirement, p| PrivacyResult::new(requirement, &[], Some(p), 0).unwrap();
        let mut privacy = IndexMap::from([("blind".into(), result(Privacy::Weak, 0.01))]);
        privacy.extend(leaks.map(|requirement| ("leak".into(), result(requirement, 0.009))));
        let evidence = Evidence {
            ids: &["a".into(), "b".into()],
            attacks: &[attack],
            privacy: &privacy,
            floor_bits: 40.0,
        };
        let Requirements { kr, wbp, sbp } = evidence.requirements().unwrap();
        [kr.verdict, wbp.verdict, sbp.verdict]
    }

    #[test]
    fn one_subject_at_the_floor_breaks_the_key() {
        let kr = |score| verdicts(score, None)[0];
        assert_eq!(kr(Score::found(40.0, false)), Verdict::Broken);
        assert_eq!(kr(Score::found(40.1, false)), Verdict::Weak);
        assert_eq!(kr(Score::found(80.1, false)), Verdict::NoAttackFound);
        assert_eq!(kr(Score::Miss), Verdict::NoAttackFound);
        assert_eq!(kr(Score::Inapplicable("why".into())), Verdict::NotTested);
    }

    #[test]
    fn only_a_search_that_locates_the_reading_counts_against_privacy() {
        use Verdict::{NoAttackFound, Weak};
        let search = Score::found(50.0, false);
        assert_eq!(
            verdicts(search.clone(), None),
            [Weak, NoAttackFound, NoAttackFound]
        );
        assert_eq!(verdicts(search.revealing(), None), [Weak; 3]);
    }

    #[test]
    fn strong_privacy_is_never_better_than_weak() {
        use Verdict::{Broken, NoAttackFound};
        assert_eq!(
            verdicts(Score::Miss, Some(Privacy::Weak))[1..],
            [Broken, Broken]
        );
        assert_eq!(
            verdicts(Score::Miss, Some(Privacy::Strong))[1..],
            [NoAttackFound, Broken]
        );
    }
}
