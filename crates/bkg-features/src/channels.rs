//! The channels that a device may or may not record.

/// Which optional channels a sample has, or a feature needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Channels {
    /// Force on the pen tip.
    pub pressure: bool,
    /// Direction of the pen's lean.
    pub azimuth: bool,
    /// Angle between the pen and the tablet.
    pub altitude: bool,
}

impl Channels {
    /// Position and time only.
    pub const NONE: Self = Self {
        pressure: false,
        azimuth: false,
        altitude: false,
    };
    /// Pressure, azimuth and altitude.
    pub const ALL: Self = Self {
        pressure: true,
        azimuth: true,
        altitude: true,
    };
    /// Pressure alone.
    pub const PRESSURE: Self = Self {
        pressure: true,
        ..Self::NONE
    };
    /// Azimuth alone.
    pub const AZIMUTH: Self = Self {
        azimuth: true,
        ..Self::NONE
    };
    /// Altitude alone.
    pub const ALTITUDE: Self = Self {
        altitude: true,
        ..Self::NONE
    };

    /// The channels that both have.
    #[must_use]
    pub const fn intersection(self, other: Self) -> Self {
        Self {
            pressure: self.pressure && other.pressure,
            azimuth: self.azimuth && other.azimuth,
            altitude: self.altitude && other.altitude,
        }
    }

    /// Whether every channel of `other` is here too.
    pub fn contains(self, other: Self) -> bool {
        self.intersection(other) == other
    }

    /// The names of the channels present, in the order of the fields.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        [
            ("pressure", self.pressure),
            ("azimuth", self.azimuth),
            ("altitude", self.altitude),
        ]
        .into_iter()
        .filter_map(|(name, present)| present.then_some(name))
    }
}
