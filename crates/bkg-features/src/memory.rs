/// Whether so many more bytes can be allocated. Rust aborts when an allocation fails, so work that
/// will need much memory asks first.
pub fn has_room(bytes: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    let has_room = probe.try_reserve_exact(bytes).is_ok();
    // An allocation that is never used may be optimised away.
    std::hint::black_box(probe);
    has_room
}
