//! The feature sets. A new one is a file that calls `define_set!`, and a line in `register!`.

use std::fmt;
use std::str::FromStr;

use bkg_core::{FeatureVector, ReadingError};
use zeroize::Zeroizing;

use crate::rules::Rules;
use crate::{Channels, PenSample};

/// Defines `SET` from one table, so that a feature's description and code cannot part.
///
/// The `let` lines are computed once per sample, and `finish` is applied to every value.
/// A row is `name, unit, channels needed, formula => value;`. A row under `families` is
/// `name [indices], unit, formula => array;`, and gives a feature `name_i` for each index `i`.
macro_rules! define_set {
    (
        name: $set:literal, finish: $finish:expr,
        |$sample:ident| { $(let $binding:pat = $shared:expr;)* }
        $($name:literal, $unit:literal, $needs:ident, $formula:literal => $value:expr;)+
        $(families {
            $($family:literal [$($index:literal)+], $units:literal, $rule:literal => $array:expr;)+
        })?
    ) => {
        pub(super) static SET: super::Definition = super::Definition {
            name: $set,
            features: &[$(super::Feature {
                name: $name,
                unit: $unit,
                formula: $formula,
                needs: crate::Channels::$needs,
            }),+ $($($(, super::Feature {
                name: concat!($family, "_", $index),
                unit: $units,
                formula: concat!($rule, ", for i = ", $index),
                needs: crate::Channels::NONE,
            })+)+)?],
            compute: |$sample| {
                $(let $binding = $shared;)*
                [$($value),+ $($($(, $array[$index])+)+)?].into_iter().map($finish).collect()
            },
        };
    };
}

mod dynamic43;
mod motion;
mod vielhauer50;
mod vielhauer69;

macro_rules! register {
    ($($(#[$doc:meta])* $variant:ident => $module:ident,)+) => {
        /// A named, versioned list of features of a [`PenSample`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum FeatureSet {
            $($(#[$doc])* $variant,)+
        }

        impl FeatureSet {
            /// Every set.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            fn definition(self) -> &'static Definition {
                match self {
                    $(Self::$variant => &$module::SET,)+
                }
            }
        }
    };
}

register! {
    /// The 69 integer features of Scheidat and Vielhauer's biometric hash. A reconstruction
    /// from memory of that literature, not checked against the book that defines them.
    Vielhauer69 => vielhauer69,
    /// The 50 integer features of the earlier biometric hash, which Ballard et al. attack.
    /// Also a reconstruction.
    Vielhauer50 => vielhauer50,
    /// 43 real features of timing, velocity, pressure and tilt, and none of shape. They are
    /// of the kind that Hao and Wah use, but the list is this project's.
    Dynamic43 => dynamic43,
    /// 265 smooth, real features of position and time, which barely depend on a device's
    /// unit or rate. This project's own list, for the grid lock.
    Motion => motion,
}

impl FeatureSet {
    /// The name that [`FromStr`] accepts, such as `vielhauer69`.
    pub fn name(self) -> &'static str {
        self.definition().name
    }

    /// The features, in the order of [`values`](Self::values).
    pub fn features(self) -> &'static [Feature] {
        self.definition().features
    }

    /// The features of a sample with these channels, in the order of its [`reading`](Self::reading).
    pub fn present(self, channels: Channels) -> impl Iterator<Item = &'static Feature> {
        self.features()
            .iter()
            .filter(move |feature| channels.contains(feature.needs))
    }

    /// Every feature's value, which is finite, or `None` if the sample lacks its channel.
    pub fn values(self, sample: &PenSample) -> Vec<Option<f64>> {
        let values = Zeroizing::new((self.definition().compute)(sample));
        let pairs = self.features().iter().zip(values.iter());
        pairs
            .map(|(feature, &value)| sample.channels().contains(feature.needs).then_some(value))
            .collect()
    }

    /// The values that the sample has, under the set's [`tag`](Self::tag). The reading also
    /// records whether the sample is a [simple figure](PenSample::is_simple_figure), and opens
    /// templates made with an earlier version of the set.
    ///
    /// # Errors
    ///
    /// Passes on a refusal by [`FeatureVector::new`]. No sample is known to cause one.
    pub fn reading(self, sample: &PenSample) -> Result<FeatureVector, ReadingError> {
        Ok(self
            .bare_reading(sample)?
            .of_simple_figure(sample.is_simple_figure()))
    }

    /// The same without that record, which is slow to work out and which only a lock reads.
    ///
    /// # Errors
    ///
    /// As [`reading`](Self::reading).
    pub fn bare_reading(self, sample: &PenSample) -> Result<FeatureVector, ReadingError> {
        let reading = |sample: &PenSample, values: &[Option<f64>], rules| {
            let tag = self.tag_under(rules, sample.channels());
            FeatureVector::new(tag, values.iter().flatten().copied())
        };
        let values = Zeroizing::new(self.values(sample));
        let earlier = match &sample.under_first_rules {
            Some(first) => reading(first, &Zeroizing::new(self.values(first)), Rules::First),
            None => reading(sample, &values, Rules::First),
        };
        Ok(reading(sample, &values, Rules::Second)?.with_earlier(earlier?))
    }

    /// The tag of readings from samples with these channels, such as `vielhauer69.v2+pressure`.
    ///
    /// It names only channels that the set uses, so readings are comparable exactly when
    /// their tags are equal.
    pub fn tag(self, channels: Channels) -> String {
        self.tag_under(Rules::Second, channels)
    }

    fn tag_under(self, rules: Rules, channels: Channels) -> String {
        let mut tag = format!("{}.v{}", self.name(), rules as u8);
        for name in channels.names() {
            if self
                .present(channels)
                .any(|feature| feature.needs.names().any(|used| used == name))
            {
                tag.push('+');
                tag.push_str(name);
            }
        }
        tag
    }

    /// The set and the channels that a [`tag`](Self::tag) names, in this version or an earlier one.
    pub fn of_tag(tag: &str) -> Option<(Self, Channels)> {
        let set: Self = tag.split('.').next()?.parse().ok()?;
        let names = |channel| tag.split('+').any(|name| name == channel);
        let channels = Channels {
            pressure: names("pressure"),
            azimuth: names("azimuth"),
            altitude: names("altitude"),
        };
        (set.tag_under(Rules::of_tag(tag), channels) == tag).then_some((set, channels))
    }
}

impl fmt::Display for FeatureSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for FeatureSet {
    type Err = UnknownFeatureSet;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL
            .iter()
            .find(|set| set.name().eq_ignore_ascii_case(name));
        found
            .copied()
            .ok_or_else(|| UnknownFeatureSet(name.to_owned()))
    }
}

/// The description of one feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Feature {
    /// A name in snake case, unique within the set.
    pub name: &'static str,
    /// The unit. `unit` and `level` are the device's own for position and pressure.
    pub unit: &'static str,
    /// How the value is computed.
    pub formula: &'static str,
    /// The channels without which the feature is absent.
    pub needs: Channels,
}

/// A name that no [`FeatureSet`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown feature set `{}`; the sets are {}", .0, set_names())]
pub struct UnknownFeatureSet(String);

fn set_names() -> String {
    FeatureSet::ALL
        .iter()
        .map(|set| set.name())
        .collect::<Vec<_>>()
        .join(", ")
}

struct Definition {
    name: &'static str,
    features: &'static [Feature],
    compute: fn(&PenSample) -> Vec<f64>,
}
