//! What a stored template or profile holds, and what it gives away.

use bkg_core::{
    Commitment, Decoding, GridProfile, GridTemplate, HaoWahTemplate, IntervalMatrix, LockProfile,
    LockTemplate, PasswordCost, SampleProfile, SampleTemplate, SecretKind, Template, TemplateError,
    scheme_of,
};
use bkg_schemes::bits_added_to_password;
use bkg_schemes::published::{HaoWah, IrisCoding};

use crate::Document;
use crate::document::phrases::{measured, percent, some_of};

/// Describes the template or profile in `bytes`. It needs no secret, and shows none.
pub fn inspect(bytes: &[u8]) -> Result<Document, TemplateError> {
    let scheme = scheme_of(bytes)?;
    let (holds, gives_away) = match scheme {
        GridTemplate::SCHEME => lock(&GridTemplate::from_bytes(bytes)?, grid),
        SampleTemplate::SCHEME => lock(&SampleTemplate::from_bytes(bytes)?, sample),
        GridProfile::SCHEME => profile(&GridProfile::from_bytes(bytes)?, grid),
        SampleProfile::SCHEME => profile(&SampleProfile::from_bytes(bytes)?, sample),
        IntervalMatrix::SCHEME => biometric_hash(&IntervalMatrix::from_bytes(bytes)?),
        HaoWahTemplate::SCHEME => hao_wah(&HaoWahTemplate::from_bytes(bytes)?),
        Commitment::SCHEME => commitment(&Commitment::from_bytes(bytes)?)?,
        _ => (
            vec!["Data of a scheme that is not built in. Its checksum is right.".into()],
            vec!["Unknown: audit that scheme to find out.".into()],
        ),
    };
    let mut page = Document::new(format!("{scheme}, {} bytes", bytes.len()));
    page.heading("It holds");
    page.list(holds);
    page.heading("It gives away");
    page.list(gives_away);
    Ok(page)
}

/// What it holds, and what it gives away.
type Contents = (Vec<String>, Vec<String>);

const MEMBERSHIP: &str =
    "The profile is derived from a population, and can show whether someone was in it.";

fn lock<P: LockProfile>(template: &LockTemplate<P>, describe: fn(&P) -> String) -> Contents {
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
    holds.extend(parameters(template.profile(), describe, cost));
    let gives_away = [
        "Nothing about the person, short of a search: all but the hash outputs is the same for everyone.",
        search,
        MEMBERSHIP,
    ];
    (holds, gives_away.map(String::from).into())
}

fn profile<P: LockProfile>(profile: &P, describe: fn(&P) -> String) -> Contents {
    (
        parameters(profile, describe, Some(PasswordCost::DEFAULT)),
        vec![MEMBERSHIP.into()],
    )
}

fn parameters<P: LockProfile>(
    profile: &P,
    describe: fn(&P) -> String,
    cost: Option<PasswordCost>,
) -> Vec<String> {
    let provenance = profile.provenance();
    let mut lines = vec![
        format!(
            "{} Key generation makes up to 2^{:.1} guesses.",
            describe(profile),
            f64::from(profile.budget()).log2()
        ),
        format!(
            "The profile says that it was fitted on {} subjects of {:?}, for enrolments of {} samples. \
             Its budget was set to reject {} of held-out owners' readings.",
            provenance.subjects,
            provenance.source,
            provenance.enrolment_samples,
            percent(provenance.frr.into()),
        ),
    ];
    if let Some(strength) = provenance.strength {
        let skilled = strength
            .far_skilled
            .map_or("not measured".into(), |far| measured(far.into()));
        lines.push(format!(
            "On held-out subjects, impostors accepted: {}; practised forgers: {skilled}. An attacker \
             who knows the second secret, and has not seen the person's samples, needs an estimated \
             2^{:.0} guesses for the median subject and 2^{:.0} for the weakest.",
            measured(strength.far_random.into()),
            strength.median_bits,
            strength.min_bits,
        ));
        lines.extend(cost.map(|cost| {
            let [median, least] = [strength.median_bits, strength.min_bits].map(|b| bits_added_to_password(b.into(), cost));
            format!(
                "So it adds about {median:.0} bits to the median subject's password and {least:.0} to the \
                 weakest's: fewer against a GPU, and about none against a forger."
            )
        }));
    }
    lines
}

fn grid(profile: &GridProfile) -> String {
    let parameters = profile.parameters();
    let (features, directions) = (parameters.standards.len(), parameters.directions.len());
    let set = some_of(parameters.set.split('\t').collect::<Vec<_>>().into_iter());
    format!("A profile that maps {features} features ({set}) to a grid of {directions} directions.")
}

fn sample(profile: &SampleProfile) -> String {
    let parameters = profile.parameters();
    format!(
        "A profile for readings of {} bits: {} lockers ({:.1} MB), each under a subset of {} bits, \
         tried at {} rotations.",
        parameters.bits,
        parameters.lockers,
        f64::from(parameters.lockers) * 20e-6,
        parameters.groups.len(),
        1 + 2 * u32::from(parameters.max_rotation),
    )
}

const BROKEN: &str = "This scheme is broken: protect nothing with it.";

fn biometric_hash(matrix: &IntervalMatrix) -> Contents {
    let holds = format!(
        "An interval for each of {} features of {:?}, and no verifier.",
        matrix.intervals().len(),
        matrix.set()
    );
    let leak = "Each feature's spread, and its position modulo the interval's width.";
    (vec![holds], vec![leak.into(), BROKEN.into()])
}

fn hao_wah(template: &HaoWahTemplate) -> Contents {
    let holds = format!(
        "{} shapes, a DSA public key, and partitions of {} features that seem to give {:.0} bits.",
        template.shapes().len(),
        template.partitions().len(),
        HaoWah::claimed_bits(template),
    );
    let leak = "The signature's shape, each feature's deviation, and with little search the key.";
    (vec![holds], vec![leak.into(), BROKEN.into()])
}

fn commitment(template: &Commitment) -> Result<Contents, TemplateError> {
    let variant = if template.decoding() == Decoding::Soft {
        ", for soft decoding"
    } else {
        ""
    };
    let key_bits = IrisCoding::of(template)?.key_bits();
    let holds = format!(
        "An iris code XOR the codeword of a {key_bits}-bit key, and the key's hash{variant}."
    );
    let leak = "With the key, the exact iris code. Alone, links to other templates of the eye, and often the key.";
    Ok((vec![holds], vec![leak.into(), BROKEN.into()]))
}
