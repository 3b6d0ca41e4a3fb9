use std::io::{self, Write};

/// Writes a line to stderr, with any setting spelt as its option. If that is closed, there is nobody to tell.
pub(crate) fn tell(message: impl std::fmt::Display) {
    let spelt = bkg::respelt(&message.to_string(), |setting, value| {
        let option = format!("--{}", setting.name().replace('_', "-"));
        match value {
            Some(pattern) if pattern.contains('*') => format!("{option} '{pattern}'"),
            Some(value) => format!("{option} {value}"),
            None => option,
        }
    });
    let _ = writeln!(io::stderr(), "{spelt}");
}
