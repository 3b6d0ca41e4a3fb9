//! What a stored template or profile holds, and what it gives away.

use bkg_core::{
    CheckedStrength, GridProfile, LockProfile, LockTemplate, PasswordCost, Profile, SampleProfile,
    SecretKind, Stored, scheme_of,
};
use bkg_features::FeatureSet;
use bkg_schemes::bits_added_to_password;

use crate::Error;

/// What a template or profile holds, and what it gives away.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inspection {
    /// The name of its scheme, such as `grid-lock`.
    pub scheme: String,
    /// For a lock's template, the kind of second secret that opens it.
    pub secret: Option<SecretKind>,
    /// For a lock, its profile, whose [provenance](Profile::provenance) has the figures.
    pub profile: Option<Profile>,
    /// What it holds, in sentences.
    pub holds: Vec<String>,
    /// What it gives away, in sentences.
    pub gives_away: Vec<String>,
}

/// Describes the template or profile in `bytes`. It needs no secret, and shows none.
///
/// # Errors
///
/// [`Error::Template`] if the bytes are damaged, or of a scheme or format that is unknown.
pub fn inspect(bytes: &[u8]) -> Result<Inspection, Error> {
    let ((holds, gives_away), secret, profile) = match Stored::from_bytes(bytes)? {
        Stored::Grid(t) => (
            lock(&t, grid),
            Some(t.seal().secret),
            Some(Profile::Grid(t.profile().clone())),
        ),
        Stored::Sample(t) => (
            lock(&t, sample),
            Some(t.seal().secret),
            Some(Profile::Sample(t.profile().clone())),
        ),
        Stored::Profile(Profile::Grid(p)) => (profile(&p, grid), None, Some(Profile::Grid(p))),
        Stored::Profile(Profile::Sample(p)) => {
            (profile(&p, sample), None, Some(Profile::Sample(p)))
        }
        Stored::Published(template) => {
            let broken = "This scheme is broken: protect nothing with it.";
            let gives_away = vec![template.gives_away.into(), broken.into()];
            ((vec![template.holds], gives_away), None, None)
        }
    };
    Ok(Inspection {
        scheme: scheme_of(bytes)?.into(),
        secret,
        profile,
        holds,
        gives_away,
    })
}

/// What it holds, and what it gives away.
type Contents = (Vec<String>, Vec<String>);

/// A profile in words, and whether it is for handwriting.
type Describe<P> = fn(&P) -> (String, bool);

const MEMBERSHIP: &str =
    "The profile is derived from a population, and can show whether someone was in it.";

fn lock<P: LockProfile>(template: &LockTemplate<P>, describe: Describe<P>) -> Contents {
    let (secret, search) = match template.seal().secret {
        SecretKind::None => (
            "No second secret.".into(),
            "Anyone who holds it can search for the reading and the key.",
        ),
        SecretKind::DeviceKey => (
            "The need for a device key, which is not in it.".into(),
            "With the device key, an attacker can search for the reading and the key.",
        ),
        SecretKind::Password(cost) => (
            format!(
                "The need for a password: Argon2id with {} KiB and {} passes.",
                cost.memory_kib(),
                cost.passes()
            ),
            "An attacker can guess passwords offline, and must search for the reading under each.",
        ),
    };
    let cost = match template.seal().secret {
        SecretKind::Password(cost) => Some(cost),
        _ => None,
    };
    let mut holds = vec![
        "A salt, a wrapped 32-byte key and its verifier.".into(),
        secret,
    ];
    holds.push(match template.memo() {
        [] => "Format 1, which cannot be refreshed: to move on, enrol its key again.".into(),
        _ => "What was enrolled, for a refresh. It is encrypted, and only a match opens it.".into(),
    });
    holds.extend(parameters(template.profile(), describe, cost));
    let gives_away = [
        "Nothing about the person, short of a search: all but the hash outputs is the same for everyone.",
        search,
        MEMBERSHIP,
    ];
    (holds, gives_away.map(String::from).into())
}

fn profile<P: LockProfile>(profile: &P, describe: Describe<P>) -> Contents {
    (
        parameters(profile, describe, Some(PasswordCost::DEFAULT)),
        vec![MEMBERSHIP.into()],
    )
}

fn parameters<P: LockProfile>(
    profile: &P,
    describe: Describe<P>,
    cost: Option<PasswordCost>,
) -> Vec<String> {
    let (provenance, (description, is_handwriting)) = (profile.provenance(), describe(profile));
    let mut lines = vec![
        format!(
            "{description} Key generation makes up to 2^{:.1} guesses.",
            f64::from(profile.budget()).log2()
        ),
        format!(
            "The profile says that it was fitted on {} subjects of {:?}, for enrolments of {} samples.",
            provenance.subjects, provenance.source, provenance.enrolment_samples,
        ),
    ];
    let Some(checked) = provenance.checked else {
        lines.push(
            "It has no figures that were checked against impostors. Any that it holds, as one in \
             format 1 does, can be far too high, and are not shown. It still enrols and opens; \
             calibrate again to learn what it is worth."
                .into(),
        );
        return lines;
    };
    lines.push(error_rates(provenance.frr.into(), &checked));
    let gain = |bits: f32| {
        let added = cost.map(|cost| bits_added_to_password(bits.into(), cost));
        added
            .map(|bits| format!(" That adds about {bits:.0} bits to a password."))
            .unwrap_or_default()
    };
    let [known, secret] = [checked.known_words_bits.unwrap_or(0.0), checked.median_bits]
        .map(|bits| bits.min(checked.median_bits));
    let attacker = "an attacker who has the template and any second secret";
    if is_handwriting {
        lines.push(match checked.known_words_bits {
            Some(_) => format!(
                "If {attacker} also knows the words, count on 2^{} guesses (measured: nine in ten \
                 subjects cost their practised forgers that much).{}",
                known as u32, gain(known.floor())
            ),
            None => format!("If {attacker} also knows the words, count on nothing: there were no forgeries to measure that with."),
        });
    }
    lines.push(format!(
        "{} needs 2^{} guesses for the median subject ({}), and 2^{} for the weakest.{}",
        match is_handwriting {
            true => "While the words stay secret, that attacker".into(),
            false => format!("Without the person's samples, {attacker}"),
        },
        secret as u32,
        checked.basis,
        checked.min_bits as u32,
        gain(secret.floor()),
    ));
    lines.push(format!(
        "The figures were checked on {} pairs of held-out subjects. A rate under one in that many \
         is extrapolated.",
        checked.pairs
    ));
    lines
}

fn error_rates(frr: f64, checked: &CheckedStrength) -> String {
    // The rule of three: with no error in n trials, the rate is under 3 / n with 95% confidence.
    let trials = f64::from(checked.owner_trials);
    let owners = match frr * trials < 3.0 {
        true => format!(
            "It rejected too few of {trials} attempts by held-out owners to show the rate, which may be as high as {}",
            percent((frr + 3.0 / trials).min(1.0))
        ),
        false => format!(
            "It rejected {} of {trials} attempts by held-out owners",
            percent(frr)
        ),
    };
    let probes = (checked.probes > 1).then(|| format!(", with {} samples in each", checked.probes));
    let owners = owners + &probes.unwrap_or_default();
    let skilled = checked
        .far_skilled
        .map(|far| format!(" Practised forgers accepted: {}.", percent(far.into())));
    format!(
        "{owners}. Impostors accepted: {}.{}",
        percent(checked.far_random.into()),
        skilled.unwrap_or_default()
    )
}

/// Two significant digits, or more of a large share. No errors in some trials is not "0%".
fn percent(share: f64) -> String {
    let decimals = (-1.0 - share.log10().floor()).clamp(1.0, 6.0) as usize;
    match share > 0.0 {
        true => format!("{:.decimals$}%", 100.0 * share),
        false => "none predicted".into(),
    }
}

fn grid(profile: &GridProfile) -> (String, bool) {
    let parameters = profile.parameters();
    let (features, directions) = (parameters.standards.len(), parameters.directions.len());
    let set = FeatureSet::of_tag(&parameters.set).map_or("numbers".into(), |_| {
        format!("features of handwriting ({})", parameters.set)
    });
    let grids = parameters
        .search
        .map_or("a grid".into(), |search| format!("{} grids", search.grids));
    let text =
        format!("A profile that maps {features} {set} to {grids} of {directions} directions.");
    (text, FeatureSet::of_tag(&parameters.set).is_some())
}

fn sample(profile: &SampleProfile) -> (String, bool) {
    let parameters = profile.parameters();
    let text = format!(
        "A profile for readings of {} bits: {} lockers ({:.1} MB), each under a subset of {} bits, \
         tried at {} rotation(s){}.",
        parameters.bits,
        parameters.lockers,
        f64::from(parameters.lockers) * 20e-6,
        parameters.groups.len(),
        1 + 2 * u32::from(parameters.max_rotation),
        parameters
            .search
            .map_or("", |_| " and with its likeliest errors"),
    );
    (text, false)
}
