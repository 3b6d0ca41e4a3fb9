//! What a stored template or profile holds, and what it gives away.

use bkg_core::{
    CheckedStrength, Commitment, Decoding, GridProfile, GridTemplate, HaoWahTemplate,
    IntervalMatrix, LockProfile, LockTemplate, PasswordCost, SampleProfile, SampleTemplate,
    SecretKind, Template, TemplateError, scheme_of,
};
use bkg_features::FeatureSet;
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
    let skilled = checked
        .far_skilled
        .map(|far| format!(" Practised forgers accepted: {}.", measured(far.into())));
    format!(
        "{owners}. Impostors accepted: {}.{}",
        measured(checked.far_random.into()),
        skilled.unwrap_or_default()
    )
}

fn grid(profile: &GridProfile) -> (String, bool) {
    let parameters = profile.parameters();
    let (features, directions) = (parameters.standards.len(), parameters.directions.len());
    let set = some_of(parameters.set.split('\t').collect::<Vec<_>>().into_iter());
    let text = format!(
        "A profile that maps {features} features ({set}) to a grid of {directions} directions."
    );
    (text, FeatureSet::of_tag(&parameters.set).is_some())
}

fn sample(profile: &SampleProfile) -> (String, bool) {
    let parameters = profile.parameters();
    let text = format!(
        "A profile for readings of {} bits: {} lockers ({:.1} MB), each under a subset of {} bits, \
         tried at {} rotations.",
        parameters.bits,
        parameters.lockers,
        f64::from(parameters.lockers) * 20e-6,
        parameters.groups.len(),
        1 + 2 * u32::from(parameters.max_rotation),
    );
    (text, false)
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
