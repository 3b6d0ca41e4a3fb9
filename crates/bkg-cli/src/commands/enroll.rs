use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use bkg_audit::{Profile, read_bit_strings, read_feature_vectors};
use bkg_core::rand_core::UnwrapErr;
use bkg_core::{GridProfile, Key, LockProfile, SecretKind, Template};
use bkg_features::ReadError;
use bkg_schemes::{GridLock, KEY_LEN, Lock, SampleLock, bits_added_to_password};
use rand::rngs::SysRng;

use crate::output::print_key;
use crate::secret_source::{SecretSource, read_key};
use crate::storage::{self, Destination};
use crate::tell;

/// Lock a key under your samples and a password: write a template, and print the key in hex
///
/// The samples add bits to the password; they do not replace it. Write the key down: it is the
/// recovery code. To enrol again or change the password without losing the key, pass it as
/// --key-file.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bkg enroll -o me.bkg signature-*.csv")]
pub(crate) struct Enroll {
    /// Pen samples of one signature, at least 3 and better 10. With a profile fitted on a table,
    /// tables with the same columns
    #[arg(required = true, value_name = "SAMPLE")]
    samples: Vec<PathBuf>,

    #[command(flatten)]
    destination: Destination,

    /// A profile from `bkg calibrate` [default: the built-in pen profile]
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,

    /// Bind this existing key, a file of 64 hex digits, in place of a fresh one
    #[arg(long, value_name = "F")]
    key_file: Option<PathBuf>,

    #[command(flatten)]
    secret: SecretSource,
}

impl Enroll {
    pub(super) fn run(self) -> anyhow::Result<()> {
        self.destination.check()?;
        let profile = match &self.profile {
            Some(path) => Profile::from_bytes(&storage::read(path)?)
                .with_context(|| path.display().to_string())?,
            None => Profile::Grid(GridLock::pen()?.profile().clone()),
        };
        match profile {
            Profile::Grid(profile) => self.enroll(GridLock::new(profile.clone()), |file| {
                read_feature_vectors(file, &profile)
            }),
            Profile::Sample(profile) => self.enroll(SampleLock::new(profile.clone()), |file| {
                read_bit_strings(file, &profile)
            }),
        }
    }

    fn enroll<L: Lock>(
        &self,
        lock: L,
        read: impl Fn(&Path) -> Result<Vec<L::Reading>, ReadError>,
    ) -> anyhow::Result<()> {
        let mut readings = Vec::new();
        for file in &self.samples {
            readings.extend(read(file)?);
        }
        let rng = &mut UnwrapErr(SysRng);
        let key = match &self.key_file {
            Some(file) => Key::new(read_key(file)?.as_slice()),
            None => Key::random(KEY_LEN, rng),
        };
        let sealed = self.secret.guard(lock, true)?.bind(&key, &readings, rng)?;
        // The key goes out first: if nobody receives it, no template is written or replaced.
        print_key(&sealed.key)
            .map_err(|cause| anyhow!("cannot print the key, so nothing was written: {cause}"))?;
        self.destination.write(&sealed.template.to_bytes()?)?;

        tell(format_args!(
            "Wrote {}. Keep it, and write the key down as the recovery code.",
            self.destination.output.display()
        ));
        let expected = sealed.template.profile().provenance().enrolment_samples as usize;
        if readings.len() < expected {
            tell(format_args!(
                "The profile was fitted for {expected} samples; with {}, expect more rejections.",
                readings.len()
            ));
        }
        if let Some(bits) = sealed.strength_bits {
            tell(format_args!(
                "Estimate: someone who has the template and any second secret, and has not seen the samples, needs 2^{bits} guesses."
            ));
            if let SecretKind::Password(cost) = sealed.template.seal().secret {
                let added = bits_added_to_password(bits.into(), cost);
                tell(format_args!(
                    "That adds about {added:.0} bits to the password, and about none against a practised forger."
                ));
            }
        } else if L::Profile::LOCK == GridProfile::LOCK {
            tell(
                "These samples are too unusual for their strength to be estimated. If they are a simple figure, they add nothing.",
            );
        }
        Ok(())
    }
}
