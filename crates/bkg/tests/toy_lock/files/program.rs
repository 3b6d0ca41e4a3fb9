//! Nothing in `bkg` that this calls knows about knocks.

use bkg::{EnrollOptions, Error, Profile, RefreshOptions, Sample, Secret};
use bkg_core::templates::LockProfile;
use bkg_core::templates::toy::{Haste, Knocks};
use bkg_schemes::toy::KnockLock;

fn main() -> Result<(), Error> {
    let rushed = |beats: u8| {
        [Sample::from(Knocks(
            [9, 5, 5, 9, 9, 20, 9, 9].map(|gap| gap - beats),
        ))]
    };
    let stored =
        Profile::from(KnockLock(LockProfile::new(Haste(2, Default::default()))?)).to_bytes()?;
    let (old, new) = (Secret::device_key(&[1; 32]), Secret::device_key(&[2; 32]));

    let enrolled = EnrollOptions::default()
        .profile(Profile::from_bytes(&stored)?)
        .enroll(&rushed(0), &old)?;
    let options = RefreshOptions::default().new_secret(new.clone());
    let template = options
        .refresh(&enrolled.template, &rushed(1), &old)?
        .template;
    assert_eq!(bkg::key_gen(&template, &rushed(2), &new)?.key, enrolled.key);
    assert!(matches!(
        bkg::key_gen(&template, &rushed(3), &new),
        Err(Error::Mismatch)
    ));

    let misfit = bkg::key_gen(&template, &[Sample::embedding([0.5])?], &new).err();
    assert_eq!(
        misfit.map(|error| error.to_string()),
        Some("sample 1: the profile takes knocks".into())
    );
    assert!(
        bkg::inspect(&template)?
            .holds
            .concat()
            .contains("for knocks")
    );
    Ok(())
}
