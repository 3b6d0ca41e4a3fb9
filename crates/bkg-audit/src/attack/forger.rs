//! Where the forgeries come from that a search starts at.

use crate::{Auditable, Clues, Member, Population};

pub(crate) trait Forger<S: Auditable>: Send + Sync {
    /// Names the attack.
    const NAME: &'static str;
    /// Whether it works from a picture, and not from other people's imitations.
    const USES_PICTURE: bool;

    /// Forges the training subjects, or says why none can be.
    fn practise<'a>(
        &'a self,
        known: &'a Population<'a, S>,
    ) -> Result<Practice<'a, S>, &'static str>;
}

pub(crate) struct Practice<'a, S: Auditable> {
    /// The training subjects who have forgeries, with those.
    pub(crate) forged: Vec<(Member<'a, S>, Vec<S::Reading>)>,
    pub(crate) forge: Forge<'a, S>,
}

type Forge<'a, S> = Box<dyn Fn(&Clues<'_, S>) -> Vec<<S as bkg_core::Scheme>::Reading> + Sync + 'a>;

/// The corpus's own forgers.
pub(crate) struct Skilled;

impl<S: Auditable> Forger<S> for Skilled {
    const NAME: &'static str = "forgery-search";
    const USES_PICTURE: bool = false;

    fn practise<'a>(&self, known: &'a Population<'a, S>) -> Result<Practice<'a, S>, &'static str> {
        let forged = known.members().map(|member| {
            let forgeries = member.subject.forgeries.clone();
            (member, forgeries)
        });
        let forged: Vec<_> = forged
            .filter(|(_, forgeries)| !forgeries.is_empty())
            .collect();
        match forged.is_empty() {
            true => Err("no training subject has forgeries"),
            false => Ok(Practice {
                forged,
                forge: Box::new(|clues| clues.forgeries.to_vec()),
            }),
        }
    }
}
