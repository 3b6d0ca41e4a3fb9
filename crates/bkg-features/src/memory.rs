/// Whether so many more bytes can be allocated. Rust aborts when an allocation fails, so work that
/// will need much memory asks first.
pub fn has_room(bytes: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    let has_room = probe.try_reserve_exact(bytes).is_ok();
    // An allocation that is never used may be optimised away.
    std::hint::black_box(probe);
    has_room
}

/// The same as a refusal, for work that runs on every thread.
///
/// # Errors
///
/// If there is no room.
pub fn require_room(bytes: usize) -> Result<(), bkg_core::Cause> {
    let (mib, mend) = (bytes >> 20, "fewer threads (RAYON_NUM_THREADS) take less");
    let fault =
        || format!("there is not enough memory, as the work needs about {mib} MiB more; {mend}");
    has_room(bytes).then_some(()).ok_or_else(|| fault().into())
}
