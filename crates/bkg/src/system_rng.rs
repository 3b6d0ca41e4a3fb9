use std::convert::Infallible;

use bkg_core::rand_core::{TryCryptoRng, TryRng, utils};

use crate::Error;

/// The system's generator, which keeps a failure for later in place of panicking.
pub(crate) struct SystemRng(Option<getrandom::Error>);

/// Runs `job`, and throws its result away if the generator failed it.
pub(crate) fn with_system_rng<T>(
    job: impl FnOnce(&mut SystemRng) -> Result<T, Error>,
) -> Result<T, Error> {
    let mut rng = SystemRng(None);
    let result = job(&mut rng);
    rng.0
        .map_or(result, |cause| Err(Error::System(cause.into())))
}

impl TryRng for SystemRng {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0 = self.0.or(getrandom::fill(bytes).err());
        Ok(())
    }
}

impl TryCryptoRng for SystemRng {}
