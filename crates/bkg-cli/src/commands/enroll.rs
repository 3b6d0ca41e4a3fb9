use std::path::{Path, PathBuf};

use anyhow::anyhow;
use bkg_audit::{Profile, read_bit_strings, read_feature_vectors};
use bkg_core::rand_core::UnwrapErr;
use bkg_core::{Key, LockProfile, SecretKind, Template};
use bkg_features::ReadError;
use bkg_schemes::{GridLock, KEY_LEN, Lock, LockEnrollment, SampleLock, bits_added_to_password};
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
    /// Pen samples of one private phrase, at least 3 and better 10. With a profile fitted on a table,
    /// tables with the same columns
    #[arg(required = true, value_name = "SAMPLE")]
    samples: Vec<PathBuf>,

    #[command(flatten)]
    destination: Destination,

    /// A profile from `bkg calibrate` [default: built-in, the pen profile]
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
        let profile = storage::read_profile(self.profile.as_deref())?;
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
        estimate(&sealed).iter().for_each(tell);
        Ok(())
    }
}

/// What the samples are worth, in sentences. For handwriting, the attacker who knows the words leads.
fn estimate<P: LockProfile>(sealed: &LockEnrollment<P>) -> Vec<String> {
    let Some(checked) = sealed.template.profile().provenance().checked else {
        return vec!["There is no estimate of strength: this profile was never checked against impostors. Calibrate again to get one.".into()];
    };
    let Some(bits) = sealed.strength_bits else {
        return vec!["These samples are too unusual for their strength to be estimated. Count on the second secret alone.".into()];
    };
    let gain = |bits: u32| match sealed.template.seal().secret {
        SecretKind::Password(cost) => {
            format!(
                " That adds about {:.0} bits to the password.",
                bits_added_to_password(bits.into(), cost)
            )
        }
        _ => String::new(),
    };
    let (attacker, basis) = (
        "someone who has the template and any second secret",
        sealed.basis,
    );
    let Some(secret_bits) = sealed.secret_words_bits else {
        return vec![format!(
            "Estimate: {attacker}, but none of your samples, needs 2^{bits} guesses ({basis}).{}",
            gain(bits)
        )];
    };
    let grounds = match checked.known_words_bits {
        Some(_) => "measured on practised forgers of other people",
        None => "this profile had no forgeries to measure more with",
    };
    vec![
        format!(
            "Estimate: against {attacker}, and knows the words, count on 2^{bits} guesses ({grounds}).{}",
            gain(bits)
        ),
        format!(
            "If the words stay secret, it is 2^{secret_bits} guesses ({basis}).{}",
            gain(secret_bits)
        ),
        "A signature is a name, which an attacker knows. Write a private phrase instead.".into(),
    ]
}
