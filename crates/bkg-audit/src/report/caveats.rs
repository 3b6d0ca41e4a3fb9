//! What would mislead a reader of one scheme's strength alone.

use super::SchemeReport;

impl SchemeReport {
    /// Sentences that stand beside the strength, in the summary too.
    pub(super) fn caveats(&self) -> impl Iterator<Item = String> {
        let few_pairs = self.rests_on_few_pairs.then(|| {
            format!(
                "A few pairs of subjects decide the median strength: {}. If such a pair is one person \
                 under two names, mend the corpus and audit again.",
                self.named_pairs(self.deciding_pairs)
            )
        });
        let figures = self.strength.median_bits.zip(self.claimed_bits);
        let over_claim = figures.filter(|(median, claim)| *median > claim + 0.05).map(|_| {
            format!(
                "The median strength is above the claim. That claim is the entropy of only {} keys, and so \
                 few show less variety than there is. Trust the lower figure.",
                self.enrolled
            )
        });
        self.warning
            .clone()
            .into_iter()
            .chain(few_pairs)
            .chain(over_claim)
    }

    /// The first `count` of the nearest pairs.
    pub(super) fn named_pairs(&self, count: usize) -> String {
        let pairs = self
            .nearest_pairs
            .iter()
            .take(count)
            .map(|pair| pair.join(" and "));
        pairs.collect::<Vec<_>>().join("; ")
    }
}
