//! Where the forgeries come from that a search starts at.

use crate::{Auditable, Clues, Member, Population};

/// A source of forgeries, for [`ForgerySearch`](crate::ForgerySearch) or a search of your own.
pub trait Forger<S: Auditable>: Send + Sync {
    /// Names the attack.
    const NAME: &'static str;
    /// Whether it works from a picture, and not from other people's imitations.
    const USES_PICTURE: bool;

    /// Forges the training subjects, or says why none can be.
    ///
    /// # Errors
    ///
    /// That reason.
    fn practise<'a>(
        &'a self,
        known: &'a Population<'a, S>,
    ) -> Result<Practice<'a, S>, &'static str>;
}

/// What a [`Forger`] has learned on the population.
pub struct Practice<'a, S: Auditable> {
    /// The training subjects who have forgeries, with those.
    pub forged: Vec<(Member<'a, S>, Vec<S::Reading>)>,
    /// How it forges a target.
    pub forge: Forge<'a, S>,
}

/// Makes forgeries from a target's clues.
pub type Forge<'a, S> =
    Box<dyn Fn(&Clues<'_, S>) -> Vec<<S as bkg_core::Scheme>::Reading> + Sync + 'a>;

/// The corpus's own forgers.
pub struct Skilled;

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
